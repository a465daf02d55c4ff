package draft

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
)

// jsonValue is decoded JSON.
type jsonValue = any

// tighten turns a schema that guides a model into one that a policy holds arguments to.
func tighten(schema json.RawMessage) ([]byte, error) {
	var decoded jsonValue
	decoder := json.NewDecoder(bytes.NewReader(schema))
	decoder.UseNumber()
	if err := decoder.Decode(&decoded); err != nil {
		return nil, err
	}
	return json.Marshal(closed(lean(decoded)))
}

// lean returns a schema, or a list of them, without the prose that is written for a model.
func lean(schema jsonValue) jsonValue {
	switch schema := schema.(type) {
	case []jsonValue:
		leaner := make([]jsonValue, len(schema))
		for i, each := range schema {
			leaner[i] = lean(each)
		}
		return leaner
	case map[string]jsonValue:
		leaner := maps.Clone(schema)
		for keyword, value := range schema {
			switch keyword {
			case "title", "description", "examples", "default":
				delete(leaner, keyword)
			case "items", "prefixItems", "additionalProperties", "allOf", "anyOf", "oneOf":
				leaner[keyword] = lean(value)
			case "properties", "$defs", "definitions":
				leaner[keyword] = leanEach(value)
			}
		}
		return leaner
	default:
		return schema
	}
}

func leanEach(named jsonValue) jsonValue {
	schemas, ok := named.(map[string]jsonValue)
	if !ok {
		return named
	}
	leaner := map[string]jsonValue{}
	for name, schema := range schemas {
		leaner[name] = lean(schema)
	}
	return leaner
}

// closed refuses arguments that a schema does not name, where it plainly names them all.
// Otherwise a rule about "path" would not see a "Path", which some servers read the same.
func closed(schema jsonValue) jsonValue {
	keywords, _ := schema.(map[string]jsonValue)
	has := func(keyword string) bool { return keywords[keyword] != nil }
	opening := []string{"additionalProperties", "patternProperties", "unevaluatedProperties", "allOf", "anyOf", "oneOf", "if", "dependentSchemas", "dependencies", "$ref"}
	if has("properties") && !slices.ContainsFunc(opening, has) {
		keywords["additionalProperties"] = false
	}
	return schema
}
