package main

import (
	"strings"
	"text/template"

	"github.com/gosimple/slug"
	"sigs.k8s.io/yaml"
)

// argoFunctions call the libraries as Argo CD does; importing it would bring in all of Kubernetes.
var argoFunctions = template.FuncMap{
	"normalize":     dnsName,
	"slugify":       slugify,
	"fromYaml":      func(text string) (map[string]any, error) { return readOver(map[string]any{}, text) },
	"fromYamlArray": func(text string) ([]any, error) { return readOver([]any{}, text) },
	"toYaml": func(value any) (string, error) {
		text, err := yaml.Marshal(value)
		return strings.TrimSuffix(string(text), "\n"), err
	},
}

func init() {
	register("argocd.template", func(request struct {
		Template string
		Data     any
	}) (any, error) {
		parsed, err := template.New("base").Funcs(templateFunctions).Funcs(argoFunctions).Parse(request.Template)
		if err != nil {
			return nil, err
		}
		var out strings.Builder
		err = parsed.Execute(&out, request.Data)
		return text(out.String()), err
	})
	register("argocd.names", func(request struct {
		Name   string
		Length int
	}) (any, error) {
		slug.MaxLength, slug.EnableSmartTruncate = 50, true
		return map[string]string{
			"branch":     slug.Make(strings.ReplaceAll(request.Name, "_", "-")),
			"normalized": dnsName(request.Name),
			"atWord":     slugify(request.Length, request.Name),
			"exactly":    slugify(request.Length, false, request.Name),
		}, nil
	})
}

func readOver[T any](empty T, text string) (T, error) {
	err := yaml.Unmarshal([]byte(text), &empty)
	return empty, err
}

func dnsName(name string) string {
	name = strings.Map(func(character rune) rune {
		if strings.ContainsRune("abcdefghijklmnopqrstuvwxyz0123456789.", character) {
			return character
		}
		return '-'
	}, strings.ToLower(name))
	return strings.Trim(name[:min(len(name), 253)], "-.")
}

func slugify(arguments ...any) string {
	slug.MaxLength, slug.EnableSmartTruncate = 50, true
	if len(arguments) == 0 {
		return ""
	}
	if len(arguments) > 1 {
		slug.MaxLength = arguments[0].(int)
	}
	if len(arguments) > 2 {
		slug.EnableSmartTruncate = arguments[1].(bool)
	}
	return slug.Make(dnsName(arguments[len(arguments)-1].(string)))
}
