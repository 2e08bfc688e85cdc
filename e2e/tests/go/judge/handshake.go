package main

import (
	"crypto/tls"
	"crypto/x509"
	"io"
	"log"
	"net"
)

// handshake connects a client that trusts the CA to a server with the pair, in memory.
func handshake(q question) error {
	pair, err := tls.X509KeyPair(q.Crt, q.Key)
	if err != nil {
		log.Fatal(err)
	}
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(q.CA)

	// A pipe has no buffer. With a relay between two, the client can send an alert while the server still writes.
	client, near := net.Pipe()
	far, server := net.Pipe()
	defer client.Close()
	relay := func(to, from net.Conn) {
		defer to.Close()
		io.Copy(to, from)
	}
	go relay(near, far)
	go relay(far, near)
	go func() {
		defer server.Close()
		tls.Server(server, &tls.Config{Certificates: []tls.Certificate{pair}}).Handshake()
	}()
	return tls.Client(client, &tls.Config{RootCAs: roots, ServerName: q.Host}).Handshake()
}
