package imageset

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/bulkhead/bulkhead/internal/slice"
)

// Bytes returns the file with its edits, in UTF-8. Every line that no edit touches stays as it was. Where that
// cannot be, as for JSON or an edit to what an alias shares, the file is laid out anew with its comments.
func (c *Config) Bytes() ([]byte, error) {
	d, edited := c.document, c.render()
	s := splicer{original: d.lines, lines: slices.Clone(d.lines), newline: "\n"}
	if operators := fieldIndex(field(d.root, "mirror"), "operators"); operators >= 0 {
		pair := field(d.root, "mirror").Content[operators-1:]
		s.indentLists = isBlock(pair[1]) && pair[1].Column > pair[0].Column
	}
	if strings.HasSuffix(d.lines[0], "\r\n") {
		s.newline = "\r\n"
	}
	if isBlock(d.root) {
		s.splice(d.root, edited, d.last)
	}
	spliced := []byte(strings.Join(s.lines[d.first-1:d.last], ""))
	if again, err := readDocument(spliced); err == nil && sameValue(again.root, edited) {
		return spliced, nil
	}
	whole := *d.node
	if whole.Content = []*yaml.Node{edited}; !isBlock(d.root) {
		whole.Content[0] = restyled(edited, 0)
	}
	text, err := s.encode(&whole)
	return []byte(strings.ReplaceAll(text, "\n", s.newline)), err
}

// render returns the document's root with the edits.
func (c *Config) render() *yaml.Node {
	root := copyOf(c.document.root)
	mirror := copyOf(field(root.Node, "mirror"))
	c.setItems(mirror, "operators", slice.Map(c.operators, c.renderOperator))
	var additional []*yaml.Node
	if old := field(mirror.Node, "additionalImages"); old != nil {
		additional = slices.Clone(old.Content)
	}
	for _, image := range c.additional[len(additional):] {
		item := copyOf(nil)
		item.setText("name", image)
		additional = append(additional, item.Node)
	}
	mirror.setList("additionalImages", additional)
	if len(mirror.Content) > 0 || !isEmpty(field(root.Node, "mirror")) {
		root.set("mirror", mirror.Node)
	}
	return root.Node
}

func (c *Config) renderOperator(o *operator) *yaml.Node {
	m := copyOf(o.node)
	m.setText("catalog", o.image)
	m.setText("targetCatalog", o.targetCatalog)
	m.setText("targetTag", o.targetTag)
	var wasFull bool
	if full := field(o.node, "full"); full != nil && full.Decode(&wasFull) == nil && wasFull && !o.full {
		m.set("full", nil)
	}
	c.setItems(m, "packages", slice.Map(o.packages, c.renderSelection))
	return m.Node
}

func (c *Config) renderSelection(s selection) *yaml.Node {
	m := copyOf(s.node)
	m.setText("name", s.name)
	m.setText("defaultChannel", s.defaultChannel)
	s.renderIn(m)
	c.setItems(m, "channels", slice.Map(s.channels, func(c channel) *yaml.Node {
		m := copyOf(c.node)
		m.setText("name", c.name)
		c.renderIn(m)
		m.HeadComment = cmp.Or(m.HeadComment, c.comment)
		return m.Node
	}))
	return m.Node
}

func (b bounds) renderIn(m mapping) {
	m.setText("minVersion", b.min)
	m.setText("maxVersion", b.max)
}

// setItems sets a list, and leaves its repeated items where they are.
func (c *Config) setItems(m mapping, name string, items []*yaml.Node) {
	if old := field(m.Node, name); old != nil {
		for i, item := range old.Content {
			if c.document.repeated[item] {
				items = slices.Insert(items, min(i, len(items)), item)
			}
		}
	}
	m.setList(name, items)
}

// splicer rewrites the lines of the entries that differ between two trees.
type splicer struct {
	// lines match the original ones. Each may come to hold several, or none.
	original, lines []string
	newline         string
	indentLists     bool
}

// splice takes a block mapping or list that ends no later than the given line.
func (s *splicer) splice(old, edited *yaml.Node, end int) {
	pairs, added := pair(old, edited)
	for i, p := range pairs {
		first, last := s.firstLine(old, p.old), end
		if i+1 < len(pairs) {
			last = s.firstLine(old, pairs[i+1].old) - 1
		}
		if first > last || last > len(s.original) || old.Column > len(s.original[first-1]) {
			return // an alias has put it out of place
		}
		for last > first && isBlankOrComment(s.original[last-1]) {
			last--
		}
		switch {
		case p.edited.value == nil:
			clear(s.lines[first-1 : last])
		case sameValue(p.old.value, p.edited.value):
		case canSplice(p.old.value, p.edited.value):
			s.splice(p.old.value, p.edited.value, last)
		default:
			clear(s.lines[first-1 : last])
			s.lines[first-1] = s.original[first-1][:old.Column-1] + strings.TrimLeft(s.write(old, withoutOuterComments(p.edited)), " ")
		}
		if i+1 == len(pairs) && len(added) > 0 {
			if s.lines[last-1] != "" && !strings.HasSuffix(s.lines[last-1], "\n") {
				s.lines[last-1] += s.newline
			}
			s.lines[last-1] += s.write(old, added...)
		}
	}
}

// canSplice asks that a mapping keep its first field, whose line may have the dash of a list.
func canSplice(old, edited *yaml.Node) bool {
	return isBlock(old) && isBlock(edited) && old.Kind == edited.Kind && (old.Kind == yaml.SequenceNode || old.Content[0] == edited.Content[0])
}

func isBlock(n *yaml.Node) bool { return len(n.Content) > 0 && n.Style&yaml.FlowStyle == 0 }

func isBlankOrComment(line string) bool {
	line = strings.TrimSpace(line)
	return line == "" || line[0] == '#' || line == "---" || line == "..."
}

// firstLine is that of a field's name, or of an item's dash.
func (s *splicer) firstLine(parent *yaml.Node, e entry) int {
	line := cmp.Or(e.key, e.value).Line
	for e.key == nil && line > parent.Line && line <= len(s.original) && !strings.HasPrefix(strings.TrimSpace(s.original[line-1]), "-") {
		line--
	}
	return line
}

// write returns the lines of some entries, indented as the others of their parent are.
func (s *splicer) write(parent *yaml.Node, entries ...entry) string {
	n := &yaml.Node{Kind: parent.Kind}
	for _, e := range entries {
		if e.key != nil {
			n.Content = append(n.Content, e.key)
		}
		n.Content = append(n.Content, e.value)
	}
	text, _ := s.encode(n) // Bytes reads the result again
	var lines strings.Builder
	for line := range strings.Lines(text) {
		lines.WriteString(strings.Repeat(" ", parent.Column-1) + strings.TrimSuffix(line, "\n") + s.newline)
	}
	return lines.String()
}

func (s *splicer) encode(n *yaml.Node) (string, error) {
	var text strings.Builder
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	if !s.indentLists {
		encoder.CompactSeqIndent()
	}
	err := cmp.Or(encoder.Encode(n), encoder.Close())
	return text.String(), err
}

// withoutOuterComments drops the comments before and after an entry, whose lines stay in the file.
func withoutOuterComments(e entry) entry {
	var strip func(n *yaml.Node, first, last bool) *yaml.Node
	strip = func(n *yaml.Node, first, last bool) *yaml.Node {
		if n == nil || !first && !last {
			return n
		}
		copied := *n
		if first {
			copied.HeadComment = ""
		}
		if last {
			copied.FootComment = ""
		}
		copied.Content = nil
		for i, child := range n.Content {
			isLast := i+1 == len(n.Content) || n.Kind == yaml.MappingNode && i+2 == len(n.Content)
			copied.Content = append(copied.Content, strip(child, first && i == 0, last && isLast))
		}
		return &copied
	}
	return entry{strip(e.key, true, true), strip(e.value, e.key == nil, true)}
}

// restyled returns a copy without comments, whose lists and mappings have the given style.
func restyled(n *yaml.Node, style yaml.Style) *yaml.Node {
	if n.Kind == yaml.ScalarNode {
		if isText(n) {
			return scalar(n.Value)
		}
		return &yaml.Node{Kind: n.Kind, Value: n.Value}
	}
	return &yaml.Node{Kind: n.Kind, Style: style, Content: slice.Map(n.Content, func(child *yaml.Node) *yaml.Node { return restyled(child, style) })}
}

// entryPair is an entry of the file and what has become of it, which is zero if it was removed.
type entryPair struct{ old, edited entry }

// pair matches the entries of a mapping or list with those of its edited copy, by where they are in the file.
func pair(old, edited *yaml.Node) (pairs []entryPair, added []entry) {
	added = entriesOf(edited)
	for _, e := range entriesOf(old) {
		p, was := entryPair{old: e}, cmp.Or(e.key, e.value)
		if len(added) > 0 {
			if is := cmp.Or(added[0].key, added[0].value); is.Line == was.Line && is.Column == was.Column {
				p.edited, added = added[0], added[1:]
			}
		}
		pairs = append(pairs, p)
	}
	return pairs, added
}
