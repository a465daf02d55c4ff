package document

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"
)

// use is what a value is read as. The freer it is, the less its reader can tell that a part is missing.
type use int

const (
	asName use = iota
	asProse
	asData
)

// doubt says that YAML has probably not read a value as its author meant it. It becomes a fault
// if the value is put to that use or a freer one. It never changes what a value means.
type doubt struct {
	from    use
	message string
}

// refuseDoubt records the value's doubt as a fault, if it has one that matters for this use.
func (v *Value) refuseDoubt(as use) {
	if found, ok := v.doc.doubts[v.node]; ok && as >= found.from {
		v.Faultf("%s", found.message)
	}
}

// doubter finds the doubts in one pass over a tree and its text. It follows no alias.
type doubter struct {
	doubts map[*yaml.Node]doubt
	// anchored has the single values with an anchor that no alias has used so far.
	anchored map[*yaml.Node]bool

	text string
	// offset is that of line and column, which only ever move forward.
	offset, line, column int
}

// place is what surrounds a value.
type place struct {
	// margin is the column beyond which a further line would go on with the value.
	margin int
	inJSON bool
}

// isJSONKey is true of a key in double quotes and braces, whose author quotes all that is text.
func isJSONKey(mapping, key *yaml.Node) bool {
	return mapping.Style&yaml.FlowStyle != 0 && key.Style == yaml.DoubleQuotedStyle
}

func findDoubts(text string, tree *yaml.Node) map[*yaml.Node]doubt {
	d := &doubter{doubts: map[*yaml.Node]doubt{}, anchored: map[*yaml.Node]bool{}, text: text, line: 1, column: 1}
	d.visit(tree, place{})
	for node := range d.anchored {
		d.add(node, useOf(node.Value), `YAML reads %q as an anchor, and leaves %s; put the whole value in quotes, or remove the anchor`,
			"&"+node.Anchor, shown(node.Value))
	}
	return d.doubts
}

// add keeps the doubt that matters for the most uses.
func (d *doubter) add(node *yaml.Node, from use, format string, args ...any) {
	if earlier, ok := d.doubts[node]; !ok || from < earlier.from {
		d.doubts[node] = doubt{from, fmt.Sprintf(format, args...)}
	}
}

func (d *doubter) visit(node *yaml.Node, in place) {
	inFlow := node.Style&yaml.FlowStyle != 0
	switch node.Kind {
	case yaml.AliasNode:
		delete(d.anchored, node.Alias)
	case yaml.ScalarNode:
		d.visitScalar(node, in)
	case yaml.MappingNode:
		var previous *yaml.Node
		for _, p := range ownPairs(node) {
			delete(d.anchored, p.key.Alias)
			d.visit(p.value, place{margin: p.key.Column, inJSON: isJSONKey(node, p.key)})
			if inFlow && isEmpty(p.value) && !strings.HasSuffix(strings.TrimRight(d.text[:d.offset], space), ":") {
				d.doubtLoneKey(node, previous, p.key)
			}
			previous = p.value
		}
	default:
		for i, item := range node.Content {
			d.visit(item, place{margin: node.Column, inJSON: in.inJSON})
			if inFlow && i > 0 && !in.inJSON {
				d.doubtComma(node.Content[i-1], item)
			}
		}
	}
}

const space = " \t\n"

func isPlain(node *yaml.Node) bool { return node.Kind == yaml.ScalarNode && node.Style == 0 }

func isEmpty(node *yaml.Node) bool { return isPlain(node) && node.Value == "" }

// useOf is the least use in which text with a part missing would go unnoticed. One word may be a whole name.
func useOf(text string) use {
	if strings.Contains(text, " ") {
		return asName
	}
	return asProse
}

// shown quotes the end of a text, which is where it was cut.
func shown(text string) string {
	const length = 60
	if runes := []rune(text); len(runes) > length {
		text = "…" + string(runes[len(runes)-length:])
	}
	return fmt.Sprintf("%q", text)
}

// seek returns the text from where a node starts. It counts lines as the parser does.
func (d *doubter) seek(node *yaml.Node) string {
	for d.offset < len(d.text) && (d.line < node.Line || d.line == node.Line && d.column < node.Column) {
		r, size := utf8.DecodeRuneInString(d.text[d.offset:])
		d.offset, d.column = d.offset+size, d.column+1
		if strings.ContainsRune("\n\u0085\u2028\u2029", r) {
			d.line, d.column = d.line+1, 1
		}
	}
	return d.text[d.offset:]
}

var drivePath = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^"[A-Za-z]:\\[a-z]{3}[^"\n]*"`) })

func (d *doubter) visitScalar(node *yaml.Node, in place) {
	source := d.seek(node)
	if node.Anchor != "" {
		source = strings.TrimPrefix(source, "&"+node.Anchor)
		if isPlain(node) {
			d.anchored[node] = true
		}
	}
	switch node.Style {
	case 0:
		d.doubtComment(node, in, after(source, node.Value))
	case yaml.LiteralStyle, yaml.FoldedStyle:
		if node.Value == "" {
			header, from := firstLine(source), asData
			if strings.ContainsAny(header, "123456789") {
				from = asName
			}
			d.add(node, from, "YAML reads %.60q as the start of a block of text, which is empty; put the value in quotes", header)
		}
	case yaml.DoubleQuotedStyle:
		if path := drivePath().FindString(source); path != "" && !in.inJSON {
			d.add(node, asName, `in double quotes "\" starts an escape, so %.60s loses characters; put the path in single quotes`, path)
		}
	default:
	}
}

// after returns what follows a plain value in the source that starts with it, where it may be folded.
func after(source, value string) string {
	for word := range strings.FieldsFuncSeq(value, func(r rune) bool { return strings.ContainsRune(space, r) }) {
		var found bool
		if source, found = strings.CutPrefix(strings.TrimLeft(source, space), word); !found {
			return ""
		}
	}
	return source
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text[:min(len(text), 256)], "\n")
	return strings.TrimSpace(line)
}

var (
	// numberSign is "#123", which starts no comment that people write.
	numberSign = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^#\d`) })
	hashtag    = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^#[^\s#]`) })
	// spacedNumber is as in "Order # 123", and spacedSign as in "Count the # of users".
	spacedNumber = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^# \d+$`) })
	spacedSign   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^# (\d|of )`) })
)

func (d *doubter) doubtComment(node *yaml.Node, in place, rest string) {
	unspaced := strings.TrimLeft(rest, space)
	if !strings.HasPrefix(unspaced, "#") {
		return
	}
	gap, comment := rest[:len(rest)-len(unspaced)], firstLine(unspaced)
	from, cut := cutBy(node.Value, gap, comment)
	if newline := strings.LastIndexByte(gap, '\n'); newline >= 0 {
		from, cut = asName, numberSign().MatchString(comment) && len(gap)-newline > in.margin
	}
	if cut && node.Tag != intTag && node.Tag != floatTag && node.Tag != boolTag {
		d.add(node, from, `YAML reads %.60q as a comment, and leaves %s; put the whole value in quotes, or start a comment with two spaces and "# "`,
			comment, shown(node.Value))
	}
}

// cutBy reports whether a comment on a value's line is more likely the rest of that value, and from which use on.
func cutBy(value, gap, comment string) (from use, cut bool) {
	switch {
	case value == "":
		return asName, hashtag().MatchString(comment)
	case useOf(value) != asName && strings.Contains(value, "://"): // A URL holds no space, and may be a secret.
		return asName, false
	case numberSign().MatchString(comment):
		return useOf(value), true
	case gap != " ":
		return asName, false
	}
	return useOf(value), hashtag().MatchString(comment) || spacedNumber().MatchString(comment) ||
		useOf(value) == asName && spacedSign().MatchString(comment)
}

// doubtLoneKey is for a key in braces that has no colon, as in {note: Hello, world} and {name}.
func (d *doubter) doubtLoneKey(mapping, previous, key *yaml.Node) {
	if previous != nil && isPlain(previous) && !isEmpty(previous) {
		d.addComma(previous, key, useOf(previous.Value))
	} else {
		d.add(mapping, asData, `YAML reads %.60q in braces as a key with no value; put the braces in quotes if they are text, or give it a value`, key.Value)
	}
}

// sequel starts what cannot be an item of its own: a clause, or the end of a name.
var sequel = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^((and|but|or|so|then|which|because|unless|otherwise|please) |(Inc|Ltd|LLC|Jr|Sr)\.?$|etc\.$)`)
})

var thousands = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[-+$€£]?[1-9]\d{0,2},0\d\d(\.\d+)?$`) })

// doubtComma is for two neighbours in brackets that were probably meant as one.
func (d *doubter) doubtComma(first, second *yaml.Node) {
	if !isPlain(first) || !isPlain(second) {
		return
	}
	if sequel().MatchString(second.Value) || touches(first, second) && thousands().MatchString(first.Value+","+second.Value) {
		d.addComma(first, second, asName)
	}
}

// touches reports whether only one character lies between two plain values.
func touches(first, second *yaml.Node) bool {
	return first.Line == second.Line && second.Column == first.Column+utf8.RuneCountInString(first.Value)+1
}

func (d *doubter) addComma(value, next *yaml.Node, from use) {
	d.add(value, from, "in brackets and braces a comma ends a value, so %s is cut off from %.60q; put the whole value in quotes", shown(value.Value), next.Value)
}
