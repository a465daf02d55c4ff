package server

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"html"
	"net/http"
)

const refusalStyle = `:root{color-scheme:light dark}body{font:16px/1.5 system-ui,sans-serif;max-width:32em;margin:25vh auto;padding:0 1em}` +
	`h1{font-size:1.4em}p{overflow-wrap:anywhere}p::first-letter{text-transform:uppercase}`

const refusalPage = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<title>Not signed in · Andon</title>
<style>%s</style>
<main>
<h1>You are not signed in</h1>
<p role="alert">%s.</p>
<p><a href="/">Back to Andon</a></p>
</main>
`

// showRefusal answers a browser that is between the provider and the dashboard. Passing the words
// to the dashboard in a URL would let any link put its own there.
func showRefusal(w http.ResponseWriter, refusal problem) {
	style := sha256.Sum256([]byte(refusalStyle))
	w.Header().Set("Content-Security-Policy", "default-src 'none'; frame-ancestors 'none'; style-src 'sha256-"+base64.StdEncoding.EncodeToString(style[:])+"'")
	w.Header().Set("Referrer-Policy", "no-referrer")
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(refusal.Status)
	fmt.Fprintf(w, refusalPage, refusalStyle, html.EscapeString(refusal.Detail))
}
