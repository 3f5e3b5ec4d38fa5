//! Decoding undoes encoding. Errors are checked against Go through `go-sprig`.

use go_encoding::{base32, base64, pem};
use go_testkit::Rng;

#[test]
fn encoded_bytes_read_back() {
    let mut rng = Rng::with_seed(1);
    for len in 0..200 {
        let bytes: Vec<u8> = (0..len).map(|_| rng.u8(..)).collect();
        assert_eq!(base64::decode(base64::encode(&bytes).as_bytes()).as_ref(), Ok(&bytes));
        assert_eq!(base32::decode(base32::encode(&bytes).as_bytes()).as_ref(), Ok(&bytes));
        let text = format!("before\n{}after", pem::encode("A B", &bytes));
        assert_eq!(pem::decode(text.as_bytes()), Some(pem::Block { label: b"A B", bytes }));
    }
}
