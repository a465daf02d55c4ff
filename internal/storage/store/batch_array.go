package store

import (
	"database/sql/driver"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/lib/pq"
)

func arrayTypeOf(value any) string {
	switch value.(type) {
	case string:
		return "text[]"
	case int64:
		return "bigint[]"
	case bool:
		return "boolean[]"
	case time.Time:
		return "timestamptz[]"
	}
	return ""
}

// array is an argument with one element for each member of a batch. pq.Array would do, but
// grows and copies its text so often that it made a quarter of the server's garbage.
type array []any

func arrayOf[T any](from []T, element func(T) any) array {
	elements := make(array, len(from))
	for i, each := range from {
		elements[i] = element(each)
	}
	return elements
}

// Value implements [driver.Valuer].
func (a array) Value() (driver.Value, error) {
	texts, size := make([]*string, len(a)), len("{}")
	for i, element := range a {
		value, err := driver.DefaultParameterConverter.ConvertValue(element)
		if err != nil {
			return nil, err
		}
		if size += len("NULL,"); value != nil {
			texts[i] = new(escapeElement.Replace(elementText(value)))
			size += len(*texts[i])
		}
	}
	literal := append(make([]byte, 0, size), '{')
	for i, text := range texts {
		if i > 0 {
			literal = append(literal, ',')
		}
		if text == nil {
			literal = append(literal, "NULL"...)
		} else {
			literal = append(append(append(literal, '"'), *text...), '"')
		}
	}
	return append(literal, '}'), nil
}

var escapeElement = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

func elementText(value driver.Value) string {
	switch value := value.(type) {
	case string:
		return Storable(value)
	case []byte:
		return string(value)
	case int64:
		return strconv.FormatInt(value, 10)
	case time.Time:
		return string(pq.FormatTimestamp(value))
	default:
		return fmt.Sprint(value)
	}
}
