package policy

import (
	"errors"
	"path"
	"reflect"
	"sync"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
)

var pathType = sync.OnceValue(func() *cel.Type { return cel.OpaqueType("andon.Path") })

// pathValue is what path() gives. It is opaque, so that a rule cannot mistake it for clean text.
type pathValue string

func newPath(text ref.Val) ref.Val { return pathValue(textOf(text)) }

func pathFrom(file, base ref.Val) ref.Val {
	return pathValue(resolve(textOf(file), textOf(base)))
}

// pathWithin takes a path, a folder and, maybe, the names to except.
func pathWithin(args ...ref.Val) ref.Val {
	var except []string
	for _, list := range args[2:] {
		var ok bool
		if except, ok = textsOf(list); !ok {
			return types.NewErr("within() takes a list of strings for the names to except")
		}
	}
	return types.Bool(within(textOf(args[0]), textOf(args[1]), except...))
}

func (p pathValue) Type() ref.Type { return pathType() }

func (p pathValue) Value() any { return string(p) }

// Equal compares by spelling, once "." and ".." are resolved.
func (p pathValue) Equal(other ref.Val) ref.Val {
	that, ok := other.(pathValue)
	return types.Bool(ok && p != "" && that != "" && path.Clean(string(p)) == path.Clean(string(that)))
}

func (p pathValue) ConvertToType(to ref.Type) ref.Val {
	if to == types.TypeType {
		return pathType()
	}
	return types.NewErr("a path cannot become %s", to.TypeName())
}

func (p pathValue) ConvertToNative(reflect.Type) (any, error) {
	return nil, errors.New("a path has no value outside a rule")
}
