// Package manifest reads objects from files and folders, as people and their tools write them.
package manifest

import (
	"fmt"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/finding"
	"github.com/bulkhead/bulkhead/resolver/kube/internal/store"
)

// Reader decodes objects into a store, and records what it could not.
type Reader struct {
	Store store.Store
	// DefaultNamespace is given to objects that are decoded without one.
	DefaultNamespace string

	// OpenShiftVersion is that of the last ClusterVersion with a status.
	OpenShiftVersion string

	errors      []*ObjectError
	findings    []finding.Finding
	definitions map[finding.Reference]definition
	// impliedGroups has the namespaces whose OperatorGroup, of the same name, stands only until they have another.
	impliedGroups map[string]bool
	met           int   // objects of the kinds that are read, whatever became of them
	expanded      int64 // bytes of the objects that policies and templates gave rise to
}

// Clone returns a reader in the same state, which can be changed apart.
func (r *Reader) Clone() Reader {
	clone := *r
	clone.Store = r.Store.Clone()
	clone.errors, clone.findings = slices.Clip(r.errors), slices.Clip(r.findings)
	clone.definitions, clone.impliedGroups = maps.Clone(r.definitions), maps.Clone(r.impliedGroups)
	return clone
}

// Errors lists the objects that could not be read, in the order added.
func (r *Reader) Errors() []*ObjectError { return r.errors }

// Findings returns, in the order met, what was seen but not added, or was defined twice.
func (r *Reader) Findings() []finding.Finding { return r.findings }

// definition is the latest of an object.
type definition struct {
	at     place
	object runtime.Object
}

// place is a line of a file. Either may be unknown.
type place struct {
	file string
	line int
}

func (p place) String() string {
	if p.line == 0 {
		return p.file
	}
	return fmt.Sprintf("%s: line %d", p.file, p.line)
}

func (r *Reader) report(code finding.Code, at place, message, next string) {
	severity := resolver.SeverityNote
	if code == finding.Redefined {
		severity = resolver.SeverityWarning
	}
	if at.file != "" {
		message = at.String() + ": " + message
	}
	r.findings = append(r.findings, finding.Finding{
		Code: code, Severity: severity, Message: text.Plain(message), Next: next, Cause: finding.Reference{Kind: "File", Name: at.file},
	})
}

// The next steps that several notes share.
const (
	nextRender    = "render it, as with helm template, and check the output"
	nextKustomize = "check the output of kustomize build"
)

// origin says where a document comes from, which decides how it is read.
type origin struct {
	file string
	// inFolder says that nobody picked the file, so that it may be about anything.
	inFolder bool
	// implied is the type of the items of a typed list.
	implied metav1.TypeMeta
	// wrapper is the kind of the innermost policy or template around it, if any.
	wrapper string
	// applied says that the wrapper was read from a cluster, whose own objects say more.
	applied bool
	// written says that it is sent to the API server, which takes no UID, age or status from it.
	written bool
	// namespace is given to an object that has none, in place of the default.
	namespace string
}

// lenient reports whether what cannot be judged gets a note, and not an error.
func (from origin) lenient() bool { return from.inFolder || from.wrapper != "" }

// label names an object in a message.
func label(kind, name string) string {
	if name == "" {
		return "a " + kind
	}
	return fmt.Sprintf("%s %q", kind, text.Clip(name, 80))
}
