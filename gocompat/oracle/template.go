package main

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"github.com/Masterminds/sprig/v3"
)

// templateFunctions is Sprig without the functions that read this machine.
var templateFunctions = func() template.FuncMap {
	functions := sprig.TxtFuncMap()
	for _, name := range []string{"env", "expandenv", "getHostByName"} {
		delete(functions, name)
	}
	return functions
}()

type templateRequest struct {
	Template    string
	Data        json.RawMessage
	Options     []string
	Left, Right string
	// Plain leaves Sprig out, which uncovers the built-in slice.
	Plain bool
	// Kubernetes reads whole numbers in Data as int64.
	Kubernetes bool
	// Narrow maps a JSON pointer into Data to the element type there: "string" or "map".
	Narrow map[string]string
}

func init() {
	register("template", render)
	register("template.functions", func(struct{}) (any, error) {
		return slices.Sorted(maps.Keys(sprig.TxtFuncMap())), nil
	})
}

func render(request templateRequest) (any, error) {
	parsed := template.New("base").Delims(request.Left, request.Right).Option(request.Options...)
	if !request.Plain {
		parsed.Funcs(templateFunctions)
	}
	if _, err := parsed.Parse(request.Template); err != nil {
		return nil, err
	}
	var data any
	if request.Data != nil {
		decoder := json.NewDecoder(bytes.NewReader(request.Data))
		if request.Kubernetes {
			decoder.UseNumber()
		}
		if err := decoder.Decode(&data); err != nil {
			return nil, err
		}
	}
	var out strings.Builder
	err := parsed.Execute(&out, request.retype(data, ""))
	return text(out.String()), err
}

var pointerEscapes = strings.NewReplacer("~", "~0", "/", "~1")

// retype gives decoded JSON the Go types that the request asks for.
func (request templateRequest) retype(value any, pointer string) any {
	switch value := value.(type) {
	case json.Number:
		if whole, err := value.Int64(); err == nil {
			return whole
		}
		float, _ := value.Float64()
		return float
	case map[string]any:
		texts := map[string]string{}
		for key, item := range value {
			value[key] = request.retype(item, pointer+"/"+pointerEscapes.Replace(key))
			texts[key], _ = item.(string)
		}
		if request.Narrow[pointer] == "string" {
			return texts
		}
	case []any:
		for index, item := range value {
			value[index] = request.retype(item, pointer+"/"+strconv.Itoa(index))
		}
		switch {
		case request.Narrow[pointer] == "string":
			return sliceOf[string](value)
		case request.Narrow[pointer] == "map":
			return sliceOf[map[string]any](value)
		case request.Kubernetes:
			return sliceOf[any](value)
		}
	}
	return value
}

func sliceOf[T any](items []any) []T {
	typed := make([]T, len(items))
	for index, item := range items {
		typed[index], _ = item.(T)
	}
	return typed
}
