package compat

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// OpenAPI reads an OpenAPI 3.1 description, in JSON.
func OpenAPI(source []byte) (Surface, error) {
	doc, err := readDescription(source)
	base := doc.root.Get("servers.0.url").String()
	for path, item := range doc.root.Get("paths").Map() {
		for method, operation := range item.Map() {
			if operation.Get("responses").Exists() {
				doc.operation(strings.ToUpper(method)+" "+base+path, operation, item.Get("parameters").Array())
			}
		}
	}
	return doc.Surface, err
}

func (d description) operation(route string, operation gjson.Result, shared []gjson.Result) {
	d.offer(route)
	// Generated clients name their methods after it.
	d.offer(route, "is called", operation.Get("operationId").String())
	if operation.Get("security|@ugly").Raw == "[]" {
		d.offer(route, "needs no token")
	}
	for _, parameter := range slices.Concat(shared, operation.Get("parameters").Array()) {
		parameter = d.resolve(parameter)
		name := parameter.Get("in").String() + " " + parameter.Get("name").String()
		d.input(route+" "+name, parameter.Get("schema"))
		if parameter.Get("required").Bool() {
			d.demand(route, name)
		}
	}
	body := d.resolve(operation.Get("requestBody"))
	if body.Get("required").Bool() {
		d.demand(route, "a body")
	}
	for mediaType, content := range body.Get("content").Map() {
		d.input(route+" "+mediaType+" body", content.Get("schema"))
	}
	for status, response := range operation.Get("responses").Map() {
		d.offer(route, status)
		for mediaType, content := range d.resolve(response).Get("content").Map() {
			d.output(route+" "+status+" "+mediaType+" reply", content.Get("schema"))
		}
	}
}
