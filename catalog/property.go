package catalog

import (
	stdjson "encoding/json"
	"sync/atomic"

	"github.com/go-json-experiment/json"
	"github.com/google/cel-go/common/types/ref"

	"github.com/bulkhead/bulkhead/internal/document"
)

const (
	typePackage         = "olm.package"
	typeAPI             = "olm.gvk"
	typeLabel           = "olm.label"
	typeRequiredPackage = "olm.package.required"
	typeRequiredAPI     = "olm.gvk.required"
	typeRequiredLabel   = "olm.label.required"
	typeConstraint      = "olm.constraint"
	typeDeprecated      = "olm.deprecated"
)

// Property is a typed fact about a bundle, such as olm.gvk.
type Property struct {
	Type  string             `json:"type"`
	Value stdjson.RawMessage `json:"value"`
}

// ProvidesAPI returns an olm.gvk property.
func ProvidesAPI(api API) Property { return newProperty(typeAPI, api) }

// RequiresAPI returns an olm.gvk.required property.
func RequiresAPI(api API) Property { return newProperty(typeRequiredAPI, api) }

// RequiresPackage returns an olm.package.required property.
func RequiresPackage(name, versionRange string) Property {
	return newProperty(typeRequiredPackage, packageRangeValue{document.Scalar(name), document.Scalar(versionRange)})
}

type packageValue struct {
	PackageName document.Scalar `json:"packageName"`
	Version     document.Scalar `json:"version"`
	Release     document.Scalar `json:"release,omitzero"`
}

type packageRangeValue struct {
	PackageName  document.Scalar `json:"packageName"`
	VersionRange document.Scalar `json:"versionRange"`
}

type labelValue struct {
	Label document.Scalar `json:"label"`
}

func newProperty[V API | packageValue | packageRangeValue](propertyType string, value V) Property {
	encoded, _ := json.Marshal(value, document.Lenient) // a struct of strings always encodes
	return Property{Type: propertyType, Value: encoded}
}

// property is a Property in canonical form. A package holds each only once.
type property struct {
	propertyKey
	celValue atomic.Pointer[ref.Val] // decoded when a CEL rule first needs it
}

type propertyKey struct{ propertyType, value string }
