package main

import (
	"bytes"
	"crypto"
	"crypto/dsa"
	"crypto/rand"
	"crypto/sha256"
	"crypto/x509"
	"encoding/asn1"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"math/big"
	"strings"
	"time"

	"github.com/Masterminds/sprig/v3"
	"golang.org/x/crypto/bcrypt"
)

// verifyRequest holds a template with a random result, and what we made of it.
type verifyRequest struct {
	templateRequest
	Ours string
	// Password is set if the result is a hash of it or a text encrypted with it.
	Password *string
}

func init() { register("verify", verify) }

// verify accepts our result if it is sound, and differs from Go's own only in what is random.
func verify(request verifyRequest) (any, error) {
	theirs, err := render(request.templateRequest)
	if err != nil {
		return nil, err
	}
	want, wantErr := request.describe(theirs.(string))
	got, gotErr := request.describe(request.Ours)
	if err := errors.Join(wantErr, gotErr); err != nil {
		return nil, err
	}
	if got != want {
		return nil, fmt.Errorf("made %s, not %s", got, want)
	}
	return "equivalent", nil
}

func (request verifyRequest) describe(result string) (string, error) {
	if request.Password == nil {
		return request.describeBlocks(result)
	}
	if at := strings.LastIndex(result, "$2a$10$"); at >= 0 {
		err := bcrypt.CompareHashAndPassword([]byte(result[at:]), []byte(*request.Password))
		return fmt.Sprint(result[:at], len(result)), err
	}
	decrypt := templateFunctions["decryptAES"].(func(string, string) (string, error))
	plain, err := decrypt(*request.Password, result)
	return fmt.Sprint(plain, len(result)), err
}

// describeBlocks reads certificates, each after its issuer, and keys, each after its certificate.
func (request verifyRequest) describeBlocks(result string) (string, error) {
	var descriptions []string
	var last *x509.Certificate
	for rest := []byte(result); len(rest) > 0; {
		block, after := pem.Decode(rest)
		written := rest[:len(rest)-len(after)]
		if block == nil || !bytes.Equal(written, pem.EncodeToMemory(block)) {
			return "", fmt.Errorf("not PEM as Go writes it: %q", rest)
		}
		var description string
		var err error
		if block.Type == "CERTIFICATE" {
			last, description, err = describeCertificate(block.Bytes, last)
		} else {
			description, err = describeKey(block, last)
		}
		if err != nil {
			return "", err
		}
		quoted, _ := json.Marshal(string(written))
		given := bytes.Contains(request.Data, quoted)
		descriptions = append(descriptions, fmt.Sprintln(block.Type, description, "given:", given))
		rest = after
	}
	return strings.Join(descriptions, ""), nil
}

func describeCertificate(der []byte, issuer *x509.Certificate) (*x509.Certificate, string, error) {
	own, err := x509.ParseCertificate(der)
	if err != nil {
		return nil, "", err
	}
	if issuer == nil {
		issuer = own
	}
	var info struct {
		Algorithm asn1.RawValue
		Key       asn1.BitString
	}
	if _, err := asn1.Unmarshal(own.RawSubjectPublicKeyInfo, &info); err != nil {
		return nil, "", err
	}
	keyID := sha256.Sum256(info.Key.Bytes)
	description := fmt.Sprintf("v%d %v %x by %x, %x for %v, long serial: %v",
		own.Version, own.SignatureAlgorithm, own.RawSubject, own.RawIssuer, info.Algorithm.FullBytes,
		own.NotAfter.Sub(own.NotBefore).Round(time.Minute), own.SerialNumber.BitLen() > 96)
	for _, extension := range own.Extensions {
		value := bytes.ReplaceAll(extension.Value, keyID[:20], []byte("own key"))
		if len(issuer.SubjectKeyId) > 0 {
			value = bytes.ReplaceAll(value, issuer.SubjectKeyId, []byte("issuer's key"))
		}
		description += fmt.Sprintf(", %v %v %q", extension.Id, extension.Critical, value)
	}
	return own, description, issuer.CheckSignature(own.SignatureAlgorithm, own.RawTBSCertificate, own.Signature)
}

func describeKey(block *pem.Block, certificate *x509.Certificate) (string, error) {
	var key any
	var rewritten []byte
	var err error
	switch block.Type {
	case "DSA PRIVATE KEY":
		return describeDSA(block.Bytes)
	case "RSA PRIVATE KEY":
		parsed, err := x509.ParsePKCS1PrivateKey(block.Bytes)
		if err != nil || !allPrime(parsed.Primes...) {
			return "", fmt.Errorf("unsound RSA key: %w", err)
		}
		key, rewritten = parsed, x509.MarshalPKCS1PrivateKey(parsed)
	case "EC PRIVATE KEY":
		parsed, err := x509.ParseECPrivateKey(block.Bytes)
		if err != nil {
			return "", err
		}
		key = parsed
		rewritten, _ = x509.MarshalECPrivateKey(parsed)
	default:
		if key, err = x509.ParsePKCS8PrivateKey(block.Bytes); err != nil {
			return "", err
		}
		rewritten, _ = x509.MarshalPKCS8PrivateKey(key)
	}
	public, err := x509.MarshalPKIXPublicKey(key.(crypto.Signer).Public())
	fits := certificate == nil || bytes.Equal(public, certificate.RawSubjectPublicKeyInfo)
	canonical := bytes.Equal(rewritten, block.Bytes)
	return fmt.Sprintf("%T of %d bytes, fits: %v, canonical: %v", key, len(public), fits, canonical), err
}

func describeDSA(der []byte) (string, error) {
	var key sprig.DSAKeyFormat
	if _, err := asn1.Unmarshal(der, &key); err != nil {
		return "", err
	}
	public := dsa.PublicKey{Parameters: dsa.Parameters{P: key.P, Q: key.Q, G: key.G}, Y: key.Y}
	digest := sha256.Sum256(der)
	r, s, err := dsa.Sign(rand.Reader, &dsa.PrivateKey{PublicKey: public, X: key.X}, digest[:])
	if err != nil || !allPrime(key.P, key.Q) || !dsa.Verify(&public, digest[:], r, s) {
		return "", fmt.Errorf("unsound DSA key: %w", err)
	}
	return fmt.Sprint(key.Version, key.P.BitLen(), key.Q.BitLen()), nil
}

func allPrime(numbers ...*big.Int) bool {
	for _, number := range numbers {
		if !number.ProbablyPrime(0) {
			return false
		}
	}
	return true
}
