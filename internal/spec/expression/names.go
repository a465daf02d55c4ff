package expression

import (
	"slices"
	"strings"

	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types"
)

// ReadsOnly reports whether the expression uses a variable for nothing but to select some of these fields.
func (e *Expression) ReadsOnly(variable string, fields ...string) bool {
	if e == nil {
		return true
	}
	otherUses := 0
	ast.PostOrderVisit(e.tree, ast.NewExprVisitor(func(node ast.Expr) {
		switch {
		case node.Kind() == ast.IdentKind && strings.TrimPrefix(node.AsIdent(), ".") == variable:
			otherUses++
		case node.Kind() == ast.SelectKind && node.AsSelect().Operand().AsIdent() == variable && slices.Contains(fields, node.AsSelect().FieldName()):
			otherUses--
		}
	}))
	return otherUses == 0
}

// ComparedWith lists the strings that the expression compares a variable with, by ==, != or in.
func (e *Expression) ComparedWith(variable string) (texts []string) {
	if e == nil {
		return nil
	}
	ast.PostOrderVisit(e.tree, ast.NewExprVisitor(func(node ast.Expr) {
		call := node.AsCall()
		if name := call.FunctionName(); name != operators.Equals && name != operators.NotEquals && name != operators.In {
			return
		}
		for i, side := range call.Args() {
			if other := call.Args()[1-i]; side.AsIdent() == variable {
				for _, value := range append([]ast.Expr{other}, other.AsList().Elements()...) {
					if text, ok := value.AsLiteral().(types.String); ok {
						texts = append(texts, string(text))
					}
				}
			}
		}
	}))
	return texts
}
