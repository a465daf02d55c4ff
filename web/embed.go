// Package web holds the dashboard's build. It is committed, so that installing Andon needs no Node.js.
package web

import (
	"bytes"
	"compress/gzip"
	"embed"
	"io/fs"
	"mime"
	"net/http"
	"path"
	"strings"
	"sync"
)

//go:embed dist
var files embed.FS

// contentPolicy allows the build's own files and calls to its own server, and nothing inline.
// Pictures may also be data, which is how an agent sends what it saw.
const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; font-src 'self'; img-src 'self' data:; " +
	"connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"

// ServePage answers with the one page behind every screen.
func ServePage(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Security-Policy", contentPolicy)
	w.Header().Set("Referrer-Policy", "same-origin")
	http.ServeFileFS(w, r, files, "dist/index.html")
}

// Assets serves what the page loads, under /assets/. Each name has its content's hash in it, so it is cached for good.
func Assets() http.Handler {
	type asset struct {
		name    string
		gzipped func() []byte
	}
	assets := map[string]asset{}
	names, _ := fs.Glob(files, "dist/assets/*") // It fails only on a malformed pattern.
	for _, name := range names {
		assets[strings.TrimPrefix(name, "dist")] = asset{name, sync.OnceValue(func() []byte { return compress(name) })}
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asset, ok := assets[r.URL.Path]
		if !ok {
			http.NotFound(w, r)
			return
		}
		w.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
		w.Header().Add("Vary", "Accept-Encoding")
		if extension := path.Ext(asset.name); (extension == ".js" || extension == ".css") && strings.Contains(r.Header.Get("Accept-Encoding"), "gzip") {
			w.Header().Set("Content-Type", mime.TypeByExtension(extension))
			w.Header().Set("Content-Encoding", "gzip")
			_, _ = w.Write(asset.gzipped()) // It fails only if the caller has gone.
			return
		}
		http.ServeFileFS(w, r, files, asset.name)
	})
}

// compress reads and writes only memory, so it cannot fail.
func compress(name string) []byte {
	content, _ := files.ReadFile(name)
	var compressed bytes.Buffer
	writer := gzip.NewWriter(&compressed)
	_, _ = writer.Write(content)
	_ = writer.Close()
	return compressed.Bytes()
}
