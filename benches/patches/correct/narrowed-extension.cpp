// A truncation undoes an extension from the same type.
static Value *foldNarrowedExtension(Instruction &I, IRBuilder<> &Build) {
  Value *X;
  if (!match(&I, m_Trunc(m_ZExtOrSExt(m_Value(X)))))
    return nullptr;
  return X->getType() == I.getType() ? X : nullptr;
}
