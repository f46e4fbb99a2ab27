; The distance and order of two elements of an array.
define i64 @f(ptr %p, i64 %i, i64 %j) {
  %a = and i64 %i, 3
  %b = and i64 %j, 3
  %pa = getelementptr inbounds i32, ptr %p, i64 %a
  %pb = getelementptr inbounds i32, ptr %p, i64 %b
  %ia = ptrtoint ptr %pa to i64
  %ib = ptrtoint ptr %pb to i64
  %distance = sub i64 %ia, %ib
  %before = icmp ult ptr %pa, %pb
  %r = select i1 %before, i64 0, i64 %distance
  ret i64 %r
}
