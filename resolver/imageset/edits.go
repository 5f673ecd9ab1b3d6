package imageset

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver/finding"
)

// Edit is one difference between the file and the configuration as it now is.
type Edit struct {
	finding.Patch
	// Words tell a person to make it.
	Words string

	// image and packages say what it concerns. A package that was renamed has both names, and none stands for all.
	image    string
	packages []string
}

// String gives the position, and then the words.
func (e Edit) String() string { return placed(e.Position, e.Words) }

func placed(at catalog.Position, words string) string {
	if at.File == "" {
		return words
	}
	return text.Plain(at.String()) + ": " + words
}

// Edits returns all that were made, in the order of the file.
func (c *Config) Edits() []Edit {
	d := differ{config: c}
	d.mapping(c.document.root, c.render(), scope{owner: "the file"})
	return d.edits
}

// Concerns reports whether the edit changes what is taken from a package of a catalog.
func (c *Config) Concerns(e Edit, view catalog.View, pkg string) bool {
	o := c.operatorOf(view)
	return o != nil && e.concerns(o, pkg)
}

func (e Edit) concerns(o *operator, pkg string) bool {
	return e.image == o.image && (len(e.packages) == 0 || slices.Contains(e.packages, pkg))
}

// Advise makes some edits a finding's next step. Given none, it leaves the finding as it is.
func Advise(f *finding.Finding, edits []Edit) {
	var words []string
	for i, e := range edits {
		switch {
		case i == 0:
			words = append(words, e.String())
		case e.Position != edits[i-1].Position && e.Position.File != "":
			words = append(words, fmt.Sprintf("line %d: %s", e.Position.Line, e.Words))
		default:
			words = append(words, e.Words)
		}
		f.Action.Patch = append(f.Action.Patch, e.Patch)
	}
	f.Next = cmp.Or(strings.Join(words, "; "), f.Next)
}

type differ struct {
	config *Config
	edits  []Edit
}

// scope is a place in the file.
type scope struct {
	path, owner, image string
	packages           []string
}

func (d *differ) add(in scope, at *yaml.Node, op, child string, value *yaml.Node, words string) {
	e := Edit{Words: text.Plain(words), image: in.image, packages: in.packages}
	e.Patch = finding.Patch{Position: d.config.position(at), Op: op, Path: in.path + "/" + child}
	if value != nil {
		e.Value = flow(value)
	}
	d.edits = append(d.edits, e)
}

func (d *differ) mapping(old, edited *yaml.Node, in scope) {
	pairs, added := pair(old, edited)
	for _, p := range pairs {
		name, was, is := p.old.key.Value, p.old.value, p.edited.value
		inner := in
		inner.path += "/" + name
		switch {
		case is == nil:
			d.add(in, p.old.key, "remove", name, nil, "remove the "+name+" of "+in.owner)
		case sameValue(was, is):
		case is.Kind == yaml.ScalarNode && was.Value == is.Value:
			d.add(in, p.old.key, "replace", name, is, "put the "+name+" of "+in.owner+" in quotes")
		case is.Kind == yaml.ScalarNode || isEmpty(was):
			d.add(in, p.old.key, "replace", name, is, give(in.owner, name, is))
		case is.Kind == yaml.SequenceNode:
			d.list(was, is, strings.ToLower(name), inner)
		default:
			inner.owner = name
			d.mapping(was, is, inner)
		}
	}
	for _, e := range added {
		d.add(in, old, "add", e.key.Value, e.value, give(in.owner, e.key.Value, e.value))
	}
}

func (d *differ) list(old, edited *yaml.Node, name string, in scope) {
	pairs, added := pair(old, edited)
	for i, p := range pairs {
		item := in.item(name, p.old.value, p.edited.value)
		if p.edited.value == nil {
			d.add(item, p.old.value, "remove", strconv.Itoa(i), nil, "remove "+item.owner)
			continue
		}
		item.path += "/" + strconv.Itoa(i)
		d.mapping(p.old.value, p.edited.value, item)
	}
	for _, e := range added {
		item := in.item(name, e.value)
		words := "add " + flow(e.value)
		switch name {
		case "operators":
			words = "add " + item.owner + ", with " + text.Count(len(field(e.value, "packages").Content), "package")
		case "packages":
			words += " to the packages"
		case "channels":
			words += " to the channels of " + in.owner
		default:
			words += " to additionalImages"
		}
		d.add(item, old, "add", "-", e.value, words)
	}
}

// item returns the scope of an item of the named list, given its node before and after any edit.
func (in scope) item(list string, nodes ...*yaml.Node) scope {
	var names []string
	for _, n := range nodes {
		if name := cmp.Or(field(n, "catalog"), field(n, "name")); name != nil {
			names = append(names, name.Value)
		}
	}
	switch name := cmp.Or(names...); list {
	case "operators":
		in.owner, in.image = "catalog "+name, name
	case "packages":
		in.owner, in.packages = "package "+name, names
	case "channels":
		in.owner = "channel " + name + " of " + in.owner
	}
	return in
}

// give words a new value. Of a long list it spells out only the items that have more than a name.
func give(owner, name string, value *yaml.Node) string {
	const mostItems = 6
	words := "give " + owner + " the " + name + " "
	if len(value.Content) <= mostItems || value.Kind != yaml.SequenceNode {
		return words + flow(value)
	}
	special := *value
	special.Content = slices.DeleteFunc(slices.Clone(value.Content), func(item *yaml.Node) bool { return len(item.Content) <= 2 })
	if others := len(value.Content) - len(special.Content); others > 0 && len(special.Content) > 0 {
		return fmt.Sprintf("%s%s, and list the %d others by name, so that they stay", words, flow(&special), others)
	}
	return words + text.Clip(flow(value), 400)
}

// flow writes a value on one line.
func flow(n *yaml.Node) string {
	encoded, _ := yaml.Marshal(restyled(n, yaml.FlowStyle)) // nodes with no tags or aliases always can be
	return strings.TrimSpace(string(encoded))
}
