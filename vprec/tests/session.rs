//! Call sites and their files, without a compiler.

use std::cell::Cell;
use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt};

use irmut_vprec::Direction::{Input, Output};
use irmut_vprec::{CallStack, Direction, Session, SiteId};
use tempfile::TempDir;

struct Run {
    session: Session,
    stack: CallStack,
    folder: TempDir,
}

fn tabs(text: &str) -> String {
    text.replace(' ', "\t")
}

impl Run {
    /// Starts with `profile` as both its input and its output.
    fn new(options: &str, profile: &str) -> Self {
        let folder = TempDir::new().unwrap();
        let path = folder.path().join("profile");
        fs::write(&path, tabs(profile)).unwrap();
        let options = format!("{options} --prec-input-file={0} --prec-output-file={0}", path.display());
        Self {
            session: Session::start(options.parse().unwrap()).unwrap(),
            stack: CallStack::default(),
            folder,
        }
    }

    fn site(&mut self, description: &str) -> SiteId {
        self.session.site(tabs(description).as_bytes()).unwrap()
    }

    fn cross(&mut self, site: SiteId, direction: Direction, values: &[f64]) -> Vec<f64> {
        let mut bytes: Vec<u8> = values.iter().flat_map(|value| value.to_ne_bytes()).collect();
        let cells = Cell::from_mut(&mut bytes[..]).as_slice_of_cells();
        self.session.cross(&mut self.stack, site, direction, [cells]).unwrap();
        bytes.chunks(8).map(|chunk| f64::from_ne_bytes(chunk.try_into().unwrap())).collect()
    }

    fn precision(&self) -> u8 {
        self.session.arithmetic(&self.stack).formats.binary64.precision()
    }
}

const ARRAY_SITE: &str = "f 0 0 0 1 52 11 23 8 1 0 0\ninput: v 4 52 11 2147483647 -2147483648";

#[test]
fn a_new_site_is_rounded_from_its_second_call_and_its_extremes_saturate() {
    let mut run = Run::new("-i arguments -m ib -e abs --max-abs-error-exponent=0", "");
    let site = run.site(ARRAY_SITE);
    assert_eq!(run.cross(site, Input, &[-2.25, f64::NEG_INFINITY, 1.5]), [-2.25, f64::NEG_INFINITY, 1.5]);
    assert_eq!(run.cross(site, Input, &[-2.25, 1e30, 1.5]), [-2.0, 1e30, 2.0]);
    let expected = tabs("f 0 0 0 1 52 11 23 8 1 0 2\ninput: v 4 52 11 -3 2147483647\n");
    assert_eq!(run.session.profile().to_string(), expected);
}

#[test]
fn formats_are_restored_on_exit_and_after_an_exception() {
    let [outer, inner, library] =
        ["outer 0 0 0 1 20 11 23 8 0 0 0", "inner 0 0 0 1 5 11 23 8 0 0 0", "sin 1 0 0 1 2 11 23 8 0 0 0"];
    let mut run = Run::new("-i operations --precision-binary64=40", &[outer, inner, library].join("\n"));
    let [outer, inner, library] = [outer, inner, library].map(|site| run.site(site));
    let steps = [
        (outer, Input, 20),
        (inner, Input, 5),
        (library, Input, 5),
        (library, Output, 5),
        (inner, Output, 20),
        (inner, Input, 5),
        (outer, Output, 40),
    ];
    for (site, direction, precision) in steps {
        run.cross(site, direction, &[]);
        assert_eq!(run.precision(), precision);
    }
}

#[test]
fn pointers_that_only_verificarlo_sees_are_passed_over() {
    let recorded =
        "f 0 0 0 1 52 11 23 8 3 0 1\ninput: format 3 9 8 0 0\ninput: heap 4 9 11 0 0\ninput: v 4 1 11 0 0";
    let mut run = Run::new("-i all -m full", recorded);
    let site = run.site(ARRAY_SITE);
    assert_eq!(run.cross(site, Input, &[1.4]), [1.5]);
}

#[test]
fn a_record_with_other_scalars_is_refused() {
    let mut run = Run::new("", "f 0 0 0 1 52 11 23 8 0 0 1");
    let error =
        run.session.site(tabs("f 0 0 0 1 52 11 23 8 1 0 0\ninput: x 1 52 11 0 0").as_bytes()).unwrap_err();
    assert_eq!(
        error.to_string(),
        "the profile's record for f does not fit that call, whose inputs are (double x)"
    );
}

#[test]
fn the_profile_is_replaced_whole_and_keeps_its_link_and_permissions() {
    let unreached = "g 0 0 1 0 52 11 3 4 0 0 7\n";
    let mut run = Run::new("", unreached);
    let [link, file, old] = ["profile", "file", "old"].map(|name| run.folder.path().join(name));
    fs::rename(&link, &file).unwrap();
    std::os::unix::fs::symlink(&file, &link).unwrap();
    fs::hard_link(&file, &old).unwrap();
    fs::set_permissions(&file, fs::Permissions::from_mode(0o640)).unwrap();

    let site = run.site("f 0 0 0 1 52 11 23 8 0 0 0");
    run.cross(site, Input, &[]);
    run.session.save().unwrap();

    assert_eq!(fs::read_to_string(&file).unwrap(), tabs(&format!("{unreached}f 0 0 0 1 52 11 23 8 0 0 1\n")));
    assert_eq!(fs::read_to_string(&old).unwrap(), tabs(unreached), "the old file was written in place");
    assert!(link.is_symlink());
    assert_eq!(fs::metadata(&file).unwrap().mode() & 0o777, 0o640);
    assert_eq!(fs::read_dir(run.folder.path()).unwrap().count(), 3);
}

#[test]
fn a_log_does_not_overwrite_the_input_profile() {
    let run = Run::new("", ARRAY_SITE);
    let path = run.folder.path().join("profile");
    let options = format!("--prec-input-file={0} --prec-log-file={0}", path.display());
    let error = Session::start(options.parse().unwrap()).err().unwrap();
    assert!(error.to_string().ends_with("it is the input profile"));
    assert_eq!(fs::read_to_string(path).unwrap(), tabs(ARRAY_SITE));
}
