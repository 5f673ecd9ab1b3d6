package manifest

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/bulkhead/bulkhead/internal/document"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver/kube/internal/store"
)

// fields names the members that bear on resolution, and theirs in turn. Unknown
// members are ignored, since APIs grow, unless they look like one of these.
type fields map[string]fields

func leaves(names ...string) fields {
	f := fields{}
	for _, name := range names {
		f[name] = nil
	}
	return f
}

func objectFields(annotations, spec, status fields) fields {
	metadata := fields{"name": nil, "namespace": nil, "creationTimestamp": nil, "labels": nil, "annotations": annotations}
	return fields{"apiVersion": nil, "kind": nil, "metadata": metadata, "spec": spec, "status": status}
}

// recognise returns the object's row if its kind is one that is read. An object that
// narrowly misses being one, or has a field that narrowly misses, is at fault.
func (d *decoder) recognise(header metav1.TypeMeta) *kindRow {
	if d.doc.JSON.Kind() != '{' {
		d.fail("", errors.New("found plain text; "+wantObjects))
		return nil
	}
	wantGroup := v1alpha1.GroupName
	group, version, versioned := strings.Cut(header.APIVersion, "/")
	row := rowOf(header.Kind)
	if row != nil {
		wantGroup = cmp.Or(row.Group, "v1")
	}
	switch {
	case row != nil && (group == wantGroup || !versioned || text.Misspells(group, wantGroup)):
		d.checkFields(d.doc, "", row.fields, row.fields)
		if group != wantGroup {
			d.fail("/apiVersion", fmt.Errorf("apiVersion is %q, but a %s belongs to %s", header.APIVersion, header.Kind, wantGroup))
		} else if versioned && slices.Contains(declaredKinds, header.Kind) && !row.isServedAs(version) {
			d.fail("/apiVersion", fmt.Errorf("apiVersion is %q, which is not served for kind %s: write %s", header.APIVersion, header.Kind, row.GroupVersion()))
		}
		return row
	case header.Kind == "" && d.members["metadata"].JSON == nil && d.members["spec"].JSON == nil && d.members["items"].JSON == nil:
		d.fault = nil // not a Kubernetes object at all
		return nil
	}
	// A repeated kind hides an object, whichever kind came last.
	suspects := leaves("kind")
	if strings.HasSuffix(header.Kind, "List") && (group == wantGroup || group == "v1") {
		suspects["items"] = nil
	}
	d.checkFields(d.doc, "", suspects, nil)
	if near := text.Near(header.Kind, append(kindNames(), "List")); near != nil && (group == wantGroup || group == "v1") {
		d.fail("/kind", fmt.Errorf("unknown kind %q: did you mean %q?", header.Kind, near[0]))
	} else if header.Kind == "" {
		d.fail("", errors.New("it has no kind"))
	}
	return nil
}

func kindNames() []string {
	var names []string
	for _, row := range kindTable {
		names = append(names, row.GroupVersionKind.Kind)
	}
	return names
}

// checkFields checks the members of the object at a pointer. Whole has the fields of
// its kind, or is nil for a kind that is not read.
func (d *decoder) checkFields(object document.Document, at jsontext.Pointer, known, whole fields) {
	if object.JSON.Kind() != '{' || d.fault != nil {
		return
	}
	var seen []string
	for name, member := range object.Children() {
		nested, isKnown := known[name]
		var err error
		switch {
		case !isKnown:
			if err = misplacement(name, at, whole); err == nil && (whole != nil || d.lacksAny(known)) {
				err = misspelling(name, known)
			}
		case slices.Contains(seen, name) && at == "":
			err = errors.New(`appears twice: is a "---" missing between two objects?`)
		case slices.Contains(seen, name):
			err = errors.New("appears twice")
		case name != store.PropertiesAnnotation && (member.JSON.Kind() == '"' || name == "targetNamespaces") && hasPlaceholder(member.JSON):
			err = errors.New("holds a template placeholder: render the file first, as with helm template")
		default:
			if seen = append(seen, name); nested != nil {
				d.checkFields(member, at.AppendToken(name), nested, whole)
			}
		}
		if err != nil && d.fault == nil {
			d.fault = &fault{member.Line(""), fmt.Errorf("%s %w", document.Field(at.AppendToken(name)), err)}
		}
	}
}

func (d *decoder) lacksAny(names fields) bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(names)), func(name string) bool { return d.members[name].JSON == nil })
}

// misplacement refuses a field that belongs at another level. Annotations may
// have any name, and a status has fields of its own with these names.
func misplacement(name string, at jsontext.Pointer, whole fields) error {
	if at.LastToken() == "annotations" || at == "/status" {
		return nil
	}
	homes := whole.homes(name)
	if homes == nil {
		return nil
	}
	places := make([]string, len(homes))
	for i, home := range homes {
		if places[i] = "under " + document.Field(home); home == "" {
			places[i] = "at the top level"
		}
	}
	slices.Sort(places)
	return fmt.Errorf("belongs %s: check its indentation", text.List(places, "or", 2))
}

// homes returns the objects that have a field of that name. Most names have
// none, and then it allocates nothing.
func (f fields) homes(name string) (homes []jsontext.Pointer) {
	for key, nested := range f {
		if key == name {
			homes = append(homes, "")
		}
		for _, home := range nested.homes(name) {
			homes = append(homes, jsontext.Pointer("").AppendToken(key)+home)
		}
	}
	return homes
}

func misspelling(name string, known fields) error {
	for candidate := range known {
		if text.Misspells(name, candidate) {
			return fmt.Errorf("is not a known field: did you mean %q?", text.Near(name, slices.Sorted(maps.Keys(known)))[0])
		}
	}
	return nil
}
