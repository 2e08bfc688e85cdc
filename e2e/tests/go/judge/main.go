// Judge says what Go's standard library makes of certificates and keys.
// It reads questions in JSON from standard input, and writes one answer in JSON for each.
package main

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"errors"
	"io"
	"log"
	"os"
	"slices"
	"strings"
	"time"
)

// A question has the fields of a TLS Secret that its kind needs.
type question struct {
	Kind, Host   string
	Crt, Key, CA []byte
	Now          int64
}

type facts struct {
	CommonName string   `json:"commonName"`
	DNSNames   []string `json:"dnsNames"`
	NotBefore  int64    `json:"notBefore"`
	NotAfter   int64    `json:"notAfter"`
	IsCA       bool     `json:"isCA"`
}

func main() {
	in, out := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	for {
		var q question
		if err := in.Decode(&q); errors.Is(err, io.EOF) {
			return
		} else if err != nil {
			log.Fatal(err)
		}
		answer, why := judge(q)
		reply := map[string]any{"answer": answer}
		if why != nil {
			reply["why"] = why.Error()
		}
		if err := out.Encode(reply); err != nil {
			log.Fatal(err)
		}
	}
}

// judge returns false or an empty list for a refusal, and its reason.
func judge(q question) (any, error) {
	switch q.Kind {
	case "pool":
		loaded, err := certificates(q.CA)
		all := []facts{}
		for _, c := range loaded {
			name := strings.ReplaceAll(c.Subject.CommonName, "\x00", "")
			all = append(all, facts{name, append([]string{}, c.DNSNames...), c.NotBefore.Unix(), c.NotAfter.Unix(), c.IsCA})
		}
		return all, err
	case "pair":
		_, err := tls.X509KeyPair(q.Crt, q.Key)
		return err == nil, err
	case "handshake":
		err := handshake(q)
		return err == nil, err
	case "path":
		err := verify(q)
		return err == nil, err
	}
	log.Fatalf("unknown kind %q", q.Kind)
	return nil, nil
}

// certificates reads what AppendCertsFromPEM reads, since a pool does not show its content.
func certificates(text []byte) (all []*x509.Certificate, err error) {
	for block, rest := pem.Decode(text); block != nil; block, rest = pem.Decode(rest) {
		if block.Type != "CERTIFICATE" || len(block.Headers) > 0 {
			continue
		}
		if c, refusal := x509.ParseCertificate(block.Bytes); refusal != nil {
			err = refusal
		} else {
			all = append(all, c)
		}
	}
	return all, err
}

// verify looks for a path as a TLS peer would. A server's certificate is verified for that usage.
func verify(q question) error {
	chain, err := certificates(q.Crt)
	if len(chain) == 0 {
		return errors.Join(errors.New("no leaf"), err)
	}
	options := x509.VerifyOptions{
		Roots:         x509.NewCertPool(),
		Intermediates: x509.NewCertPool(),
		CurrentTime:   time.Unix(q.Now, 0),
		KeyUsages:     []x509.ExtKeyUsage{x509.ExtKeyUsageAny},
	}
	if slices.Contains(chain[0].ExtKeyUsage, x509.ExtKeyUsageServerAuth) {
		options.KeyUsages[0] = x509.ExtKeyUsageServerAuth
	}
	options.Roots.AppendCertsFromPEM(q.CA)
	for _, c := range chain[1:] {
		options.Intermediates.AddCert(c)
	}
	_, err = chain[0].Verify(options)
	return err
}
