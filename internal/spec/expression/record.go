package expression

import (
	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/types"
)

// Record is a type with fixed fields, so that a misspelled one is caught when an
// expression is compiled. Its values are maps from field names.
type Record struct {
	Name   string
	Fields Names
}

// Type returns the record's type, for declarations.
func (r Record) Type() *cel.Type { return cel.ObjectType(r.Name) }

// recordProvider adds records to the types that an environment knows.
type recordProvider struct {
	types.Provider
	fields map[string]Names
}

func withRecords(records []Record) cel.EnvOption {
	return func(env *cel.Env) (*cel.Env, error) {
		provider := recordProvider{Provider: env.CELTypeProvider(), fields: map[string]Names{}}
		for _, record := range records {
			provider.fields[record.Name] = record.Fields
		}
		return cel.CustomTypeProvider(provider)(env)
	}
}

func (p recordProvider) FindStructType(name string) (*types.Type, bool) {
	if _, ok := p.fields[name]; ok {
		return types.NewTypeTypeWithParam(types.NewObjectType(name)), true
	}
	return p.Provider.FindStructType(name)
}

func (p recordProvider) FindStructFieldType(name, field string) (*types.FieldType, bool) {
	if declared, ok := p.fields[name][field]; ok {
		return &types.FieldType{Type: declared}, true
	}
	return p.Provider.FindStructFieldType(name, field)
}
