package compat

import (
	"strconv"

	"github.com/tidwall/gjson"
)

// Values reads any JSON as a promise of each value in it. Objects may gain keys.
func Values(source []byte) (Surface, error) {
	doc, err := readDescription(source)
	if err == nil {
		doc.values("", doc.root)
	}
	return doc.Surface, err
}

func (s Surface) values(path string, value gjson.Result) {
	switch {
	case value.IsObject():
		for key, inner := range value.Map() {
			s.values(path+"/"+key, inner)
		}
	case value.IsArray():
		s.offer(path, "has the length", value.Get("#").Raw)
		for i, inner := range value.Array() {
			s.values(path+"/"+strconv.Itoa(i), inner)
		}
	case value.Type == gjson.String:
		s.offer(path, "is", strconv.Quote(value.Str))
	default:
		s.offer(path, "is", value.Raw)
	}
}
