// Package crdcheck is OLM v1's test of a change to a CRD: crdify, configured as it is
// there. It stands apart from package inside because it needs Kubernetes' types.
package crdcheck

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/crdify/pkg/config"
	"sigs.k8s.io/crdify/pkg/runner"
	"sigs.k8s.io/crdify/pkg/validations/crd/existingfieldremoval"
	"sigs.k8s.io/crdify/pkg/validations/property"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver/internal/inside"
)

// Bundles is [Unsafe] for the manifests of two bundles. If either lacks some of its
// CRDs and the others show nothing, the error is [catalog.ErrNoManifests].
func Bundles(installed, next [][]byte) ([]string, error) {
	from, fromErr := inside.Read(installed)
	to, toErr := inside.Read(next)
	if err := errors.Join(fromErr, toErr); err != nil {
		return nil, err
	}
	unsafe, err := Unsafe(from.CRDs, to.CRDs)
	if err == nil && unsafe == nil && (from.Partial || to.Partial) {
		err = catalog.ErrNoManifests
	}
	return unsafe, err
}

// Unsafe returns one clause for each change that OLM v1 refuses, between CRDs of the same name.
func Unsafe(installed, next []inside.CRD) (unsafe []string, err error) {
	for _, to := range next {
		i := slices.IndexFunc(installed, func(from inside.CRD) bool { return from.Name == to.Name })
		if i < 0 || bytes.Equal(installed[i].JSON, to.JSON) && slices.Equal(installed[i].Stored, to.Stored) {
			continue
		}
		changes, err := compare(installed[i], to)
		if err != nil {
			return nil, fmt.Errorf("CRD %s cannot be compared: %w", to.Name, err)
		}
		for _, change := range changes {
			unsafe = append(unsafe, text.Status("in CRD "+to.Name+", "+change))
		}
	}
	return unsafe, nil
}

func compare(installed, next inside.CRD) ([]string, error) {
	from, fromErr := decode(installed)
	to, toErr := decode(next)
	check, err := runner.New(&config.Config{
		Conversion: config.ConversionPolicyIgnore, UnhandledEnforcement: config.EnforcementPolicyError,
		Validations: []config.ValidationConfig{
			{Name: "description", Enforcement: config.EnforcementPolicyNone},
			{Name: "enum", Enforcement: config.EnforcementPolicyError, Configuration: map[string]any{"additionPolicy": property.AdditionPolicyAllow}},
		},
	}, runner.DefaultRegistry())
	if err := errors.Join(fromErr, toErr, err); err != nil {
		return nil, err
	}
	return word(check.Run(from, to)), nil
}

// decode returns the CRD as the API server would hold it.
func decode(crd inside.CRD) (*apiextensionsv1.CustomResourceDefinition, error) {
	// Defaults and enums are compared as bytes, so they must be written in one way.
	var generic struct {
		Spec any `json:"spec"`
	}
	if err := json.Unmarshal(crd.JSON, &generic); err != nil {
		return nil, err
	}
	canonical, _ := json.Marshal(generic) // it came from JSON
	typed := new(apiextensionsv1.CustomResourceDefinition)
	if err := json.Unmarshal(canonical, typed); err != nil {
		return nil, err
	}
	typed.Status.StoredVersions = crd.Stored
	if crd.Converted {
		typed.Spec.Conversion = &apiextensionsv1.CustomResourceConversion{Strategy: apiextensionsv1.WebhookConverter}
	}
	for i, version := range typed.Spec.Versions {
		if version.Schema == nil { // crdify would panic
			typed.Spec.Versions[i].Schema = new(apiextensionsv1.CustomResourceValidation)
		}
	}
	return typed, nil
}

// word puts the changes to the whole CRD first. It tells a removed field once, though crdify also finds its type changed.
func word(results *runner.Results) []string {
	var whole, fields []string
	for _, result := range results.CRDValidation {
		whole = append(whole, result.Errors...)
	}
	slices.Sort(whole)
	for _, version := range slices.Concat(results.SameVersionValidation, results.ServedVersionValidation) {
		for _, field := range version.PropertyComparisons {
			path := version.Version + "." + field.Property
			if _, removed := slices.BinarySearch(whole, fmt.Sprint(existingfieldremoval.ErrRemovedExistingField, " : ", path)); removed {
				continue
			}
			for _, result := range field.ComparisonResults {
				for _, message := range result.Errors {
					if result.Name == "unhandled" { // its message is a long dump of Go values
						message = "a change that cannot be shown to be safe"
					}
					fields = append(fields, path+": "+message)
				}
			}
		}
	}
	slices.Sort(fields)
	changes := slices.Concat(whole, fields)
	tidy := strings.NewReplacer(" : ", ": ", ".^", "")
	for i, change := range changes {
		changes[i] = tidy.Replace(text.Fold(change))
	}
	return changes
}
