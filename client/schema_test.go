package client_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/andon/andon/client"
	. "github.com/andon/andon/internal/test/servertest"
)

func readAll(t *testing.T, pattern string) string {
	t.Helper()
	var all strings.Builder
	for _, path := range Must(filepath.Glob(pattern))(t) {
		all.Write(Must(os.ReadFile(path))(t))
	}
	return all.String()
}

func loadSchema(t *testing.T) *ast.Schema {
	t.Helper()
	return Must(gqlparser.LoadSchema(&ast.Source{Input: readAll(t, "../graph/schema/*.graphql")}))(t)
}

func TestEveryMutationAndFeedHasAnOperation(t *testing.T) {
	t.Parallel()
	schema, operations := loadSchema(t), readAll(t, "operations/*.graphql")
	for _, field := range schema.Mutation.Fields {
		require.Regexp(t, "mutation "+field.Name+`(\(| \{)`, operations)
	}
	for _, field := range schema.Subscription.Fields {
		require.Contains(t, operations, "subscription "+field.Name+"(")
	}
}

func TestTheGeneratorExportsOnlyTypesAndTheirValues(t *testing.T) {
	t.Parallel()
	generated := readAll(t, "generated.go")
	require.Empty(t, regexp.MustCompile(`(?m)^(var [A-Z]|func \().*`).FindAllString(generated, -1))
	require.Empty(t, regexp.MustCompile(`(?m)^// [A-Z]\w* includes the .*`).FindAllString(generated, -1))
}

func TestInputsMatchTheSchemaAndLeaveOutWhatIsUnset(t *testing.T) {
	t.Parallel()
	schema := loadSchema(t)

	inputs := map[reflect.Type]bool{}
	var collect func(reflect.Type)
	collect = func(typ reflect.Type) {
		switch kind := typ.Kind(); {
		case kind == reflect.Pointer || kind == reflect.Slice:
			collect(typ.Elem())
		case strings.HasSuffix(typ.Name(), "Input") || strings.HasSuffix(typ.Name(), "Filter"):
			inputs[typ] = true
			for field := range typ.Fields() {
				collect(field.Type)
			}
		}
	}
	for method := range reflect.TypeFor[*client.Client]().Methods() {
		for parameter := range method.Type.Ins() {
			collect(parameter)
		}
	}
	require.Contains(t, inputs, reflect.TypeFor[client.WorkOrderItemInput]())
	for _, sentOverREST := range []any{
		client.RunStartInput{}, client.StepInput{}, client.ObservationInput{}, client.PermitClaimInput{}, client.ReceiptInput{}, client.ServiceReceiptInput{},
		client.PolicyDraftInput{}, client.PolicyCheckInput{}, client.ToolInput{},
	} {
		delete(inputs, reflect.TypeOf(sentOverREST))
	}

	for typ := range inputs {
		var declared, required, named, sent []string
		for _, field := range schema.Types[typ.Name()].Fields {
			declared = append(declared, field.Name)
			if field.Type.NonNull {
				required = append(required, field.Name)
			}
		}
		for field := range typ.Fields() {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			named = append(named, name)
		}
		encoded := Must(json.Marshal(reflect.Zero(typ).Interface()))(t)
		var zero map[string]json.RawMessage
		require.NoError(t, json.Unmarshal(encoded, &zero))
		for name := range zero {
			sent = append(sent, name)
		}
		require.ElementsMatch(t, declared, named, typ.Name())
		require.ElementsMatch(t, required, sent, typ.Name())
	}
}
