package main

import (
	"errors"

	"sigs.k8s.io/kustomize/kyaml/yaml"
	"sigs.k8s.io/kustomize/kyaml/yaml/merge2"
)

func init() {
	register("kyaml.merge", func(request struct{ Documents []string }) (any, error) {
		merged := yaml.MustParse(request.Documents[0])
		for _, patch := range request.Documents[1:] {
			var err error
			if merged, err = merge2.Merge(yaml.MustParse(patch), merged, yaml.MergeOptions{}); err != nil {
				return nil, errors.New("refused")
			}
		}
		text, err := yaml.Marshal(merged.Document())
		return string(text), err
	})
}
