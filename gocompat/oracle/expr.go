package main

import (
	"encoding/json"
	"errors"

	"github.com/expr-lang/expr"
)

// The variables of every case, as in gocompat/expr/tests/cases.rs.
const exprVariables = `{
	"n": 3, "half": 0.5, "s": "héllo", "yes": true, "nothing": null, "tags": ["v1", "v2", "x"],
	"m": {"a": {"b": [1, 2]}, "in": "word", "with-dash": 1},
	"users": [{"name": "b", "age": 30}, {"name": "a", "age": 20}, {"name": "c", "age": 30}]
}`

func init() {
	register("expr", func(request struct{ Expression string }) (any, error) {
		text, err := evaluate(request.Expression)
		if err != nil {
			return nil, errors.New("refused")
		}
		return string(text), nil
	})
}

func evaluate(expression string) ([]byte, error) {
	var variables map[string]any
	if err := json.Unmarshal([]byte(exprVariables), &variables); err != nil {
		return nil, err
	}
	program, err := expr.Compile(expression)
	if err != nil {
		return nil, err
	}
	value, err := expr.Run(program, variables)
	if err != nil {
		return nil, err
	}
	return json.Marshal(value)
}
