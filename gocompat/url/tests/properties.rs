//! Parsing undoes joining. Results are checked against Go through `go-sprig`.

use go_testkit::Rng;
use go_url::Url;

#[test]
fn any_path_and_fragment_read_back() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..2000 {
        let mut bytes = || (0..rng.u8(..8)).map(|_| rng.u8(..)).collect::<Vec<u8>>();
        let (path, fragment) = ([b"/".to_vec(), bytes()].concat(), bytes());
        let url = Url { path, fragment, ..Url::parse(b"https://me@[::1]:8443?a=b").unwrap() };
        assert_eq!(Url::parse(&url.to_bytes()), Ok(url));
    }
}
