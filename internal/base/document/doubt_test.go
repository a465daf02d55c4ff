package document_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/base/document"
)

const (
	quoteOrSpace = `; put the whole value in quotes, or start a comment with two spaces and "# "`
	quoteOrPlain = `; put it in quotes if it is text, or else write the number plainly`
	quoteWhole   = `; put the whole value in quotes`
	commaEnds    = `in brackets and braces a comma ends a value, so `
)

func TestRefusesAValueThatProbablyLostItsMeaningUnlessItIsStored(t *testing.T) {
	t.Parallel()
	for source, test := range map[string]struct{ stored, fault string }{
		"a: Fix issue #123":           {`{"a":"Fix issue"}`, `1:4: a: YAML reads "#123" as a comment, and leaves "Fix issue"` + quoteOrSpace},
		"é: é\r\nb: Fix  #1 now\r\n":  {`{"é":"é","b":"Fix"}`, `2:4: b: YAML reads "#1 now" as a comment, and leaves "Fix"` + quoteOrSpace},
		"a: Fix it #1\rb: |\r  x\r":   {`{"a":"Fix it","b":"x\n"}`, `1:4: a: YAML reads "#1" as a comment, and leaves "Fix it"` + quoteOrSpace},
		"a: Tell #general":            {`{"a":"Tell"}`, `1:4: a: YAML reads "#general" as a comment, and leaves "Tell"` + quoteOrSpace},
		"a: Order # 123":              {`{"a":"Order"}`, `1:4: a: YAML reads "# 123" as a comment, and leaves "Order"` + quoteOrSpace},
		"a: Count the # of users":     {`{"a":"Count the"}`, `1:4: a: YAML reads "# of users" as a comment, and leaves "Count the"` + quoteOrSpace},
		"a: Fix\n  issue #1":          {`{"a":"Fix issue"}`, `1:4: a: YAML reads "#1" as a comment, and leaves "Fix issue"` + quoteOrSpace},
		"a: Fix issue\n  #1 now":      {`{"a":"Fix issue"}`, `1:4: a: YAML reads "#1 now" as a comment, and leaves "Fix issue"` + quoteOrSpace},
		"a: &x Fix it #1\nb: *x":      {`{"a":"Fix it","b":"Fix it"}`, `1:4: a: YAML reads "#1" as a comment, and leaves "Fix it"` + quoteOrSpace + "\n" + `2:4: b: YAML reads "#1" as a comment, and leaves "Fix it"` + quoteOrSpace},
		"note: #urgent\nb: 1":         {`{"note":null,"b":1}`, `1:1: note: YAML reads "#urgent" as a comment, and leaves ""` + quoteOrSpace},
		"- #fff\n- red":               {`[null,"red"]`, `1:2: [0]: YAML reads "#fff" as a comment, and leaves ""` + quoteOrSpace},
		"phone: +4930123456":          {`{"phone":4930123456}`, `1:8: phone: YAML reads +4930123456 as the number 4930123456` + quoteOrPlain},
		"version: 1.10":               {`{"version":1.10}`, `1:10: version: YAML reads 1.10 as the number 1.1` + quoteOrPlain},
		"python: [3.9, 3.10]":         {`{"python":[3.9,3.10]}`, `1:15: python[1]: YAML reads 3.10 as the number 3.1` + quoteOrPlain},
		"minApiVersions: 2.0":         {`{"minApiVersions":2.0}`, `1:17: minApiVersions: YAML reads 2.0 as the number 2` + quoteOrPlain},
		"id: 1e5":                     {`{"id":1e5}`, `1:5: id: YAML reads 1e5 as the number 100000` + quoteOrPlain},
		"a: 0x1F":                     {`{"a":31}`, `1:4: a: YAML reads 0x1F as the number 31` + quoteOrPlain},
		"a: 0o17":                     {`{"a":15}`, `1:4: a: YAML reads 0o17 as the number 15` + quoteOrPlain},
		"a: 2026_01_31":               {`{"a":20260131}`, `1:4: a: YAML reads 2026_01_31 as the number 20260131` + quoteOrPlain},
		"a: 9007199254740993":         {`{"a":9007199254740993}`, `1:4: a: YAML reads 9007199254740993 as a number, which from 2^53 on many programs would round; put it in quotes if it is text, or else write "!!int" before it`},
		"a: &b c":                     {`{"a":"c"}`, `1:4: a: YAML reads "&b" as an anchor, and leaves "c"` + quoteWhole + ", or remove the anchor"},
		"a: &b":                       {`{"a":null}`, `1:1: a: YAML reads "&b" as an anchor, and leaves ""` + quoteWhole + ", or remove the anchor"},
		"a: {note: Hello, world}":     {`{"a":{"note":"Hello","world":null}}`, `1:11: a.note: ` + commaEnds + `"Hello" is cut off from "world"` + quoteWhole},
		"a: {amount: 1,500, to: Ada}": {`{"a":{"amount":1,"500":null,"to":"Ada"}}`, `1:13: a.amount: ` + commaEnds + `"1" is cut off from "500"` + quoteWhole},
		"a: [Read it, then sign]":     {`{"a":["Read it","then sign"]}`, `1:5: a[0]: ` + commaEnds + `"Read it" is cut off from "then sign"` + quoteWhole},
		"a: [Acme, Inc.]":             {`{"a":["Acme","Inc."]}`, `1:5: a[0]: ` + commaEnds + `"Acme" is cut off from "Inc."` + quoteWhole},
		"a: [1,000]":                  {`{"a":[1,"000"]}`, `1:5: a[0]: ` + commaEnds + `"1" is cut off from "000"` + quoteWhole},
		"a: {name}":                   {`{"a":{"name":null}}`, `1:1: a: YAML reads "name" in braces as a key with no value; put the braces in quotes if they are text, or give it a value`},
		"a: >5\nb: 1":                 {`{"a":"","b":1}`, `1:4: a: YAML reads ">5" as the start of a block of text, which is empty; put the value in quotes`},
		`a: "C:\new"`:                 {`{"a":"C:\new"}`, `1:4: a: in double quotes "\" starts an escape, so "C:\new" loses characters; put the path in single quotes`},
	} {
		t.Run(source, func(t *testing.T) {
			t.Parallel()
			_, err := asJSON(source)
			require.Equal(t, test.fault, faultsOf(t, err))

			stored, err := document.ReadStored("the file", []byte(source), 0)
			require.NoError(t, err)
			require.Equal(t, test.stored, string(stored.Root().JSON()))
			require.NoError(t, stored.Err())
		})
	}
}

func TestKeepsAValueWhoseMeaningIsCertain(t *testing.T) {
	t.Parallel()
	for source, want := range map[string]string{
		"a: Fix it # why\nb: fix   # unique\nc: Fix it   #why\nd: Fix it ## why": `{"a":"Fix it","b":"fix","c":"Fix it","d":"Fix it"}`,
		"a: 1 #why\nb: true #1\nc: 'x' #1\nd: # none\ne: #why\n  f: 1":           `{"a":1,"b":true,"c":"x","d":null,"e":{"f":1}}`,
		"a: x\n#1 is first\nb:\n  - y\n  #2: z\nc:\n#3\nd: x # 2 of them":        `{"a":"x","b":["y"],"c":null,"d":"x"}`,
		"a: C# and F#\nb: http://x.test/#top #why\nc: |\n  Fix #1":               `{"a":"C# and F#","b":"http://x.test/#top","c":"Fix #1"}`,
		"zip: 01234\nat: 12:30\nphone: +49 30 123\nv: 1.2.10\nversion: 1.2":      `{"zip":"01234","at":"12:30","phone":"+49 30 123","v":"1.2.10","version":1.2}`,
		"amount: 120.50\nweight: 1.10\na: [1_000, 1e-5, 1.5e3, -3, +0.5]":        `{"amount":120.50,"weight":1.10,"a":[1000,1e-5,1.5e3,-3,0.5]}`,
		"offset: +2\nmaxItems: 1e5\nmaximum: 9223372036854775807":                `{"offset":2,"maxItems":1e5,"maximum":9223372036854775807}`,
		"a: 4111111111111111\nb: !!int 9007199254740993\nc: '+49'":               `{"a":4111111111111111,"b":9007199254740993,"c":"+49"}`,
		`a: {"id": 1e5, "version": [1.10], "n": [1,2]}`:                          `{"a":{"id":1e5,"version":[1.10],"n":[1,2]}}`,
		"a: [New York, Paris, or]\nb: [100,200]\nc: {d: , e: x, f: }":            `{"a":["New York","Paris","or"],"b":[100,200],"c":{"d":null,"e":"x","f":null}}`,
		"a: &x Fix it\nb: *x\nc: &unused {d: 1}\ne: R&D && more":                 `{"a":"Fix it","b":"Fix it","c":{"d":1},"e":"R&D && more"}`,
		`a: ['C:\new', "C:\\new", C:\new]`:                                       `{"a":["C:\\new","C:\\new","C:\\new"]}`,
	} {
		got, err := asJSON(source)
		require.NoError(t, err, source)
		require.Equal(t, want, got)
	}
}

func TestADoubtCountsOnlyWhereTheLossCouldGoUnnoticed(t *testing.T) {
	t.Parallel()
	readers := []struct {
		name string
		read func(*document.Value)
	}{
		{"code", func(v *document.Value) { v.Code() }},
		{"name", func(v *document.Value) { v.Text() }},
		{"prose", func(v *document.Value) { v.Prose() }},
		{"data", func(v *document.Value) { v.JSON() }},
	}
	for value, want := range map[string]string{
		"Fix issue #123": "name prose data", "coder #why": "prose data", "&unused coder": "prose data", "+4930123456": "data", "|": "data",
	} {
		var refusing []string
		for _, reader := range readers {
			doc := read(t, "a: "+value)
			if reader.read(doc.Root().Fields("a").Get("a")); doc.Err() != nil {
				refusing = append(refusing, reader.name)
			}
		}
		require.Equal(t, want, strings.Join(refusing, " "), value)
	}
}

func TestASyntaxErrorInTextSaysToQuoteIt(t *testing.T) {
	t.Parallel()
	for _, value := range []string{"@ada", "*urgent* fix", "[urgent] Fix it", "{name} is late", `"Done" is late`, "`ls`", "> 50 items", "%d left"} {
		_, err := asJSON("a: " + value + "\nb: 1")
		require.Regexp(t, `^1:\d+: not valid YAML`, faultsOf(t, err))
		require.Contains(t, faultsOf(t, err), "; if "+value+" is text, put all of it in quotes")
	}
	_, err := asJSON("- {title: Fix issue #123, key: a}\n- {key: b}")
	require.Contains(t, faultsOf(t, err), `starts on line 1); " #" starts a comment, so put text that holds it in quotes`)
}

func BenchmarkReadOneLongLine(b *testing.B) {
	source := "a: [" + strings.Repeat("{id: 1.5, b: é c}, ", 50_000) + "]"
	for b.Loop() {
		_, err := document.Read("the file", []byte(source), 0)
		require.NoError(b, err)
	}
}
