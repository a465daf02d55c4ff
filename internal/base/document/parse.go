package document

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"sync"
	"unicode"

	"go.yaml.in/yaml/v4"

	"github.com/andon/andon/internal/base/plaintext"
)

// decode also refuses the control characters that neither YAML nor JSON allows.
func (d *Document) decode(source []byte) (err error) {
	if d.text, err = plaintext.Decode(source); err != nil {
		return d.refuseAt(len(d.text), err.Error())
	}
	if at := strings.IndexFunc(d.text, func(r rune) bool { return r < ' ' && !strings.ContainsRune("\t\r\n", r) }); at >= 0 {
		return d.refuseAt(at, fmt.Sprintf("the file holds the control character %U; remove it", d.text[at]))
	}
	return nil
}

func (d *Document) refuseAt(offset int, message string) error {
	line, column := newCursor(d.text).advance(offset)
	return d.refuse(line, column, message)
}

// parse builds the tree. JSON has a parser of its own because YAML parsers refuse some
// of it, such as an emoji escaped as a surrogate pair.
func (d *Document) parse() error {
	if d.isJSON = json.Valid([]byte(d.text)); d.isJSON {
		return d.parseJSON()
	}
	decoder := yaml.NewDecoder(strings.NewReader(d.yamlText()))
	for {
		var tree yaml.Node
		err := decoder.Decode(&tree)
		switch {
		case errors.Is(err, io.EOF):
			if d.tree == nil {
				d.tree = documentOf(&yaml.Node{Kind: yaml.ScalarNode, Tag: nullTag, Line: 1, Column: 1})
			}
			return nil
		case err != nil:
			return d.refuseSyntax(err)
		case d.tree == nil:
			d.tree = &tree
		case !isNull(tree.Content[0]): // A last "---" with nothing after it does no harm.
			return d.refuse(tree.Line, tree.Column, "a second document starts here; a file holds one")
		}
	}
}

// yamlText is the text as the parser needs it.
func (d *Document) yamlText() string {
	// The parser reads a CRLF after a comment as two line ends, so that each edit would add a blank line.
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(d.text)
	// The parser refuses to be told of the version that it reads.
	if rest, ok := strings.CutPrefix(text, "%YAML 1.2"); ok {
		text = "%YAML 1.1" + rest
	}
	return text
}

func documentOf(root *yaml.Node) *yaml.Node {
	return &yaml.Node{Kind: yaml.DocumentNode, Content: []*yaml.Node{root}}
}

func (d *Document) refuseSyntax(err error) error {
	syntax, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		return d.refuse(1, 1, "not valid YAML: "+err.Error())
	}
	// The parser's own cap on nesting has no error type.
	if strings.HasPrefix(syntax.Message, "exceeded max depth") {
		return d.tooDeep()
	}
	message := "not valid YAML: " + syntax.Message
	if start := syntax.ContextMark; start.Line > 0 && start.Line != syntax.Mark.Line {
		message += fmt.Sprintf(" (%s that starts on line %d)", syntax.ContextMsg, start.Line)
	}
	return d.refuse(syntax.Mark.Line, syntax.Mark.Column, message+d.syntaxHint(syntax))
}

// syntaxHint names the fix for the commonest slips, where the parser's words do not.
func (d *Document) syntaxHint(syntax *yaml.LoadError) string {
	line := d.line(syntax.Mark.Line)
	indent := strings.TrimSuffix(line, strings.TrimLeftFunc(line, unicode.IsSpace))
	switch {
	case strings.Trim(indent, " ") != "":
		return "; indent with plain spaces, not tabs"
	case strings.HasPrefix(line, "```"):
		return "; remove the Markdown fence around the text"
	case strings.Contains(line, ":\u00a0"), strings.Contains(d.line(syntax.Mark.Line-1), ":\u00a0"):
		return "; replace the no-break space (U+00A0) after the colon with a plain one"
	case strings.HasPrefix(syntax.Message, "mapping values are not allowed"):
		return `; check the indentation, and put text that holds ": " in quotes`
	case strings.Contains(line, ": !"):
		return "; " + quoteTheTag
	case strings.Contains(syntax.ContextMsg, "flow") && cutInFlow().MatchString(d.line(syntax.ContextMark.Line)):
		return `; " #" starts a comment, so put text that holds it in quotes`
	case markedValue().MatchString(line):
		return fmt.Sprintf("; if %.60s is text, put all of it in quotes", markedValue().FindStringSubmatch(line)[1])
	default:
		return ""
	}
}

var (
	// cutInFlow is a line whose closing bracket or brace is inside a comment.
	cutInFlow = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[\[{][^\]}]* #.*[\]}]`) })
	// markedValue is a line whose value starts with one of YAML's own marks, as in "@ada" and "[urgent] Fix it".
	markedValue = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^\s*(?:- +)?(?:[\w.-]+:|-) +([*&@%` + "`" + `].*|[>|]\s*\w.*|(?:\[[^\]]*\]|\{[^}]*\}|"[^"]*"|'[^']*') *\w.*)$`)
	})
)

// line returns the text of a line, counting from 1, or "" if there is no such line.
func (d *Document) line(number int) string {
	for line := range strings.Lines(d.text) {
		if number--; number == 0 {
			return strings.TrimRight(line, "\r\n")
		}
	}
	return ""
}

// cursor turns rising byte offsets into lines and columns in one pass over the text.
type cursor struct {
	text                 string
	offset, line, column int
}

func newCursor(text string) *cursor { return &cursor{text: text, line: 1, column: 1} }

func (c *cursor) advance(offset int) (line, column int) {
	for _, r := range c.text[c.offset:offset] {
		c.column++
		if r == '\n' {
			c.line, c.column = c.line+1, 1
		}
	}
	c.offset = offset
	return c.line, c.column
}
