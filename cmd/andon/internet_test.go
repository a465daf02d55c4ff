//go:build linux

package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/require"

	. "github.com/andon/andon/internal/test/servertest"
)

// internet stands in for three package registries and three model providers, under their real
// names. It is reached as a company's proxy is, and has a certificate authority of its own.
type internet struct {
	// env sends a program there.
	env   []string
	model atomic.Pointer[http.HandlerFunc]
}

func startInternet(t *testing.T) *internet {
	t.Helper()
	i, packages := &internet{}, packagesOf(t)
	sites := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asksModel := strings.HasSuffix(r.URL.Path, "/messages") || strings.HasSuffix(r.URL.Path, "/responses") || strings.Contains(r.URL.Path, "enerateContent")
		if content, found := packages[r.Host+r.URL.Path]; found {
			_, _ = io.WriteString(w, content)
		} else if model := i.model.Load(); asksModel && model != nil {
			(*model)(w, r)
		} else {
			http.NotFound(w, r)
		}
	}))
	authority, certificate := certify(t, "proxy.golang.org", "registry.npmjs.org", "pypi.org", "files.pythonhosted.org",
		"api.anthropic.com", "api.openai.com", "generativelanguage.googleapis.com")
	sites.TLS, sites.Config.ErrorLog = &tls.Config{Certificates: []tls.Certificate{certificate}}, log.New(io.Discard, "", 0)
	sites.StartTLS()
	t.Cleanup(sites.Close)

	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		far, unreached := new(net.Dialer).DialContext(r.Context(), "tcp", sites.Listener.Addr().String())
		near, _, err := http.NewResponseController(w).Hijack()
		if errors.Join(unreached, err) != nil {
			return
		}
		pass := func(to, from net.Conn) {
			_, _ = io.Copy(to, from)
			_ = to.Close()
		}
		_, _ = io.WriteString(near, "HTTP/1.1 200 OK\r\n\r\n")
		go pass(near, far)
		pass(far, near)
	}))
	t.Cleanup(proxy.Close)

	trusted := filepath.Join(t.TempDir(), "authority.pem")
	require.NoError(t, os.WriteFile(trusted, authority, 0o600))
	i.env = []string{
		"HTTPS_PROXY=" + proxy.URL, "HTTP_PROXY=" + proxy.URL, "SSL_CERT_FILE=" + trusted, "NODE_EXTRA_CA_CERTS=" + trusted,
		"PIP_CERT=" + trusted, "npm_config_cafile=" + trusted,
		// The system's own settings may name mirrors.
		"GOPROXY=https://proxy.golang.org", "GOSUMDB=off", "npm_config_fetch_retries=0", "npm_config_registry=https://registry.npmjs.org", "PIP_CONFIG_FILE=" + os.DevNull,
	}
	return i
}

func certify(t *testing.T, names ...string) (authorityPEM []byte, leaf tls.Certificate) {
	t.Helper()
	key, from, until := Must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))(t), time.Now().Add(-time.Hour), time.Now().Add(time.Hour)
	siteKey := Must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))(t)
	authority := &x509.Certificate{
		Subject: pkix.Name{CommonName: "Test authority"}, NotBefore: from, NotAfter: until, IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign,
	}
	authority = Must(x509.ParseCertificate(Must(x509.CreateCertificate(rand.Reader, authority, authority, key.Public(), key))(t)))(t)
	site := &x509.Certificate{Subject: pkix.Name{CommonName: "Test site"}, DNSNames: names, NotBefore: from, NotAfter: until}
	signed := Must(x509.CreateCertificate(rand.Reader, site, authority, siteKey.Public(), key))(t)
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: authority.Raw}), tls.Certificate{Certificate: [][]byte{signed}, PrivateKey: siteKey}
}

// packagesOf has a package "greet" for each language, by address.
func packagesOf(t *testing.T) map[string]string {
	t.Helper()
	pack := func(tarred bool, pairs ...string) string {
		files := fstest.MapFS{}
		for n := 0; n < len(pairs); n += 2 {
			files[pairs[n]] = &fstest.MapFile{Data: []byte(pairs[n+1]), Mode: 0o644}
		}
		var packed bytes.Buffer
		if tarred {
			compressed := gzip.NewWriter(&packed)
			archive := tar.NewWriter(compressed)
			require.NoError(t, errors.Join(archive.AddFS(files), archive.Close(), compressed.Close()))
			return packed.String()
		}
		archive := zip.NewWriter(&packed)
		for name, file := range files { // Go refuses entries for folders.
			Must(Must(archive.Create(name))(t).Write(file.Data))(t)
		}
		require.NoError(t, archive.Close())
		return packed.String()
	}
	const (
		goModule, goMod = "proxy.golang.org/example.com/greet/@v/v1.0.0", "module example.com/greet\n"
		tarball, wheel  = "registry.npmjs.org/greet/-/greet-1.0.0.tgz", "files.pythonhosted.org/greet-1.0-py3-none-any.whl"
	)
	return map[string]string{
		goModule + ".mod": goMod,
		goModule + ".zip": pack(false, "example.com/greet@v1.0.0/go.mod", goMod, "example.com/greet@v1.0.0/greet.go", "package greet\nconst Word = \"hello\"\n"),

		"registry.npmjs.org/greet": `{"name": "greet", "dist-tags": {"latest": "1.0.0"},
			"versions": {"1.0.0": {"name": "greet", "version": "1.0.0", "dist": {"tarball": "https://` + tarball + `"}}}}`,
		tarball: pack(true, "package/package.json", `{"name": "greet", "version": "1.0.0"}`, "package/index.js", `exports.word = "hello"`),

		"pypi.org/simple/greet/": `<!DOCTYPE html><html><a href="https://` + wheel + `">` + filepath.Base(wheel) + `</a></html>`,
		wheel: pack(false, "greet.py", `WORD = "hello"`, "greet-1.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: greet\nVersion: 1.0\n",
			"greet-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n", "greet-1.0.dist-info/RECORD", ""),
	}
}
