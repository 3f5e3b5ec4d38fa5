package main

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	yamlv3 "go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	kubeyaml "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/yaml"
)

// yamlInput is a file: its text, or hexadecimal if it is not UTF-8.
type yamlInput struct {
	YAML   string
	Hex    string
	Indent int
}

func (input yamlInput) bytes() []byte {
	decoded, err := hex.DecodeString(input.Hex)
	if err != nil {
		panic(err)
	}
	return append([]byte(input.YAML), decoded...)
}

func init() {
	register("yaml.read", func(input yamlInput) (any, error) {
		text, err := yaml.YAMLToJSON(input.bytes())
		return json.RawMessage(text), err
	})
	register("yaml.write", func(request struct{ Value json.RawMessage }) (any, error) {
		var value any
		if err := decodeKeepingIntegers(request.Value, &value); err != nil {
			return nil, err
		}
		text, err := yaml.Marshal(value)
		return string(text), err
	})
	register("yaml.rewrite", func(input yamlInput) (any, error) {
		text, err := yaml.JSONToYAML(input.bytes())
		return string(text), err
	})
	register("yaml.documents", func(input yamlInput) (any, error) {
		return kubectlDocuments(input.bytes()), nil
	})
	registerV3("yaml.v3.read", func(value any, _ int) (any, error) {
		return describeYAML(value), nil
	})
	registerV3("yaml.v3.json", func(value any, _ int) (any, error) {
		text, err := json.Marshal(value)
		return json.RawMessage(text), err
	})
	registerV3("yaml.v3.rewrite", func(value any, indent int) (any, error) {
		var text strings.Builder
		encoder := yamlv3.NewEncoder(&text)
		encoder.SetIndent(indent)
		err := errors.Join(encoder.Encode(value), encoder.Close())
		return text.String(), err
	})
}

func registerV3(name string, use func(value any, indent int) (any, error)) {
	register(name, func(input yamlInput) (any, error) {
		var value any
		if err := yamlv3.Unmarshal(input.bytes(), &value); err != nil {
			return nil, err
		}
		return use(value, input.Indent)
	})
}

// decodeKeepingIntegers reads JSON without rounding integers to float64.
func decodeKeepingIntegers(text []byte, value *any) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	err := decoder.Decode(value)
	*value = withFloats(*value)
	return err
}

func withFloats(value any) any {
	switch value := value.(type) {
	case json.Number:
		if strings.ContainsAny(value.String(), ".eE") {
			float, _ := value.Float64()
			return float
		}
	case []any:
		for index, item := range value {
			value[index] = withFloats(item)
		}
	case map[string]any:
		for key, item := range value {
			value[key] = withFloats(item)
		}
	}
	return value
}

// kubectlDocuments gives the documents before the first that is broken or is not an object, and
// whether there is such a one.
func kubectlDocuments(file []byte) map[string]any {
	text := transform.NewReader(bytes.NewReader(file), unicode.BOMOverride(unicode.UTF8.NewDecoder()))
	decoder := kubeyaml.NewYAMLOrJSONDecoder(text, 4096)
	documents := []json.RawMessage{}
	for {
		var document json.RawMessage
		err := decoder.Decode(&document)
		if bytes.HasPrefix(document, []byte("{")) && json.Unmarshal(document, new(any)) == nil {
			documents = append(documents, document)
		} else if err != nil || len(document) > 0 && string(document) != "null" {
			return map[string]any{"documents": documents, "broken": !errors.Is(err, io.EOF)}
		}
	}
}

// describeYAML spells out a value with its types, and sorts entries by their spelling.
func describeYAML(value any) string {
	var entries []string
	switch value := value.(type) {
	case nil:
		return "nil"
	case string:
		return strconv.Quote(value)
	case time.Time:
		return "time(" + value.Format(time.RFC3339Nano) + ")"
	case []any:
		for _, item := range value {
			entries = append(entries, describeYAML(item))
		}
		return "[" + strings.Join(entries, ", ") + "]"
	case map[string]any:
		return "object" + describeEntries(value)
	case map[any]any:
		return "map" + describeEntries(value)
	}
	return fmt.Sprintf("%T(%v)", value, value)
}

func describeEntries[Key comparable](mapping map[Key]any) string {
	var entries []string
	for key, value := range mapping {
		entries = append(entries, describeYAML(key)+": "+describeYAML(value))
	}
	slices.Sort(entries)
	return "{" + strings.Join(entries, ", ") + "}"
}
