package compat

import (
	"go/types"
	"reflect"
	"strings"
)

// GoPackage describes what a package exports.
func GoPackage(pkg *types.Package) Surface {
	api := goAPI{Surface{}, pkg}
	for _, name := range pkg.Scope().Names() {
		object := pkg.Scope().Lookup(name)
		if !object.Exported() {
			continue
		}
		switch object := object.(type) {
		case *types.Const:
			api.offer("const", name, api.spell(object.Type()), "=", object.Val().ExactString())
		case *types.Var:
			api.offer("var", name, api.spell(object.Type()))
		case *types.Func:
			api.offer("func", name+api.signature(object.Signature()))
		case *types.TypeName:
			api.namedType("type "+name, object.Type())
		}
	}
	return api.Surface
}

type goAPI struct {
	Surface
	pkg *types.Package
}

func (api goAPI) namedType(subject string, named types.Type) {
	api.offer(subject)
	if generic, ok := named.(*types.Named); ok && generic.TypeParams().Len() > 0 {
		api.offer(subject, "has the parameters", api.typeParameters(generic.TypeParams()))
	}
	switch underlying := named.Underlying().(type) {
	case *types.Struct:
		api.offer(subject, "is a struct")
		api.fields(subject, underlying)
	case *types.Interface:
		api.offer(subject, "is an interface")
		// Callers may implement it too.
		for method := range underlying.Methods() {
			api.demand(subject, "the method "+method.Name())
		}
	default:
		api.offer(subject, "is", api.spell(underlying))
	}
	for prefix, receiver := range map[string]types.Type{"has the method": named, "has the pointer method": types.NewPointer(named)} {
		for method := range types.NewMethodSet(receiver).Methods() {
			if method.Obj().Exported() {
				api.offer(subject, prefix, method.Obj().Name()+api.signature(method.Type().(*types.Signature)))
			}
		}
	}
}

// fields includes those that embedded structs promote.
func (api goAPI) fields(subject string, of *types.Struct) {
	for i := range of.NumFields() {
		field := of.Field(i)
		if embedded, ok := field.Type().Underlying().(*types.Struct); ok && field.Embedded() {
			api.fields(subject, embedded)
		}
		if !field.Exported() {
			continue
		}
		api.offer(subject, "has the field", field.Name(), api.spell(field.Type()))
		if key, _, _ := strings.Cut(reflect.StructTag(of.Tag(i)).Get("json"), ","); key != "" && key != "-" {
			api.offer(subject, "encodes", field.Name(), "as", key)
		}
	}
}

func (api goAPI) spell(of types.Type) string {
	if signature, ok := of.(*types.Signature); ok {
		return "func" + api.signature(signature)
	}
	return types.TypeString(types.Unalias(of), types.RelativeTo(api.pkg))
}

// signature leaves out the parameters' names, which are no part of a call.
func (api goAPI) signature(of *types.Signature) string {
	list := func(tuple *types.Tuple) string {
		var spelled []string
		for variable := range tuple.Variables() {
			spelled = append(spelled, api.spell(variable.Type()))
		}
		return strings.Join(spelled, ", ")
	}
	parameters := list(of.Params())
	if of.Variadic() {
		parameters += "..."
	}
	return api.typeParameters(of.TypeParams()) + "(" + parameters + ") (" + list(of.Results()) + ")"
}

func (api goAPI) typeParameters(list *types.TypeParamList) (spelled string) {
	for parameter := range list.TypeParams() {
		spelled += "[" + api.spell(parameter.Constraint()) + "]"
	}
	return spelled
}
