package main

import (
	"bytes"
	"errors"
	"fmt"
	"html"
	"io"
	"math"
	"path"
	"slices"
)

// The layout, in pixels. Bars start at left, and a full axis ends at right.
const (
	width, margin = 760, 20
	left, right   = 110, 620
	row, bar      = 36, 12
)

// The chart has its own background, so that it reads alike on any page.
const (
	paper, ink, faint, grid = "#ffffff", "#1f2328", "#59636e", "#d8dee4"
	ourColor, theirColor    = "#0969da", "#d1823b"
)

// panels names the units that can be drawn. Each gets its own axis.
var panels = []struct{ unit, title string }{
	{"ns/request", "Mean time to resolve one namespace"},
	{"ns/op", "Time to load a catalog"},
	{"kept-B", "Memory kept"},
}

// canvas is the body of a chart, drawn from the top down as far as y.
type canvas struct {
	body bytes.Buffer
	y    float64
}

// writeChart draws each comparison with a peer as a pair of bars on a log scale.
func writeChart(w io.Writer, benchmarks []benchmark) error {
	peers, _, _ := compare(benchmarks)
	if len(peers) == 0 {
		return errors.New("the input compares bulkhead with no peer")
	}
	c := canvas{y: margin + bar}
	for i, key := range []struct{ color, name string }{{ourColor, "bulkhead"}, {theirColor, "OLM, or opm for loading"}} {
		x := float64(left + 100*i)
		c.rect(x, c.y-bar+2, bar, bar, key.color)
		c.text(x+bar+5, c.y, "start", ink, "normal", key.name)
	}
	c.text(width-margin, c.y, "end", faint, "normal", "log scales; shorter is better")
	for _, p := range panels {
		if rows := slices.DeleteFunc(slices.Clone(peers), func(c comparison) bool { return c.other.cost().unit != p.unit }); len(rows) > 0 {
			c.panel(p.title, p.unit, rows)
		}
	}
	_, err := fmt.Fprintf(w, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%g" viewBox="0 0 %[1]d %[2]g" font-family="sans-serif" font-size="12" role="img">
<title>bulkhead against OLM and opm</title>
<rect width="100%%" height="100%%" rx="8" fill="%s"/>
%s</svg>
`, width, c.y+margin, paper, c.body.Bytes())
	return err
}

func (c *canvas) panel(title, unit string, rows []comparison) {
	var logs []float64
	for _, r := range rows {
		logs = append(logs, math.Log10(r.baseline.cost().value), math.Log10(r.other.cost().value))
	}
	low, high := math.Floor(slices.Min(logs)-0.1), math.Ceil(slices.Max(logs))
	x := func(log float64) float64 { return left + (right-left)*(log-low)/(high-low) }

	c.y += row
	c.text(margin, c.y, "start", ink, "bold", title)
	c.y += bar
	height := float64(row * len(rows))
	for power := low; power <= high; power++ {
		c.rect(x(power), c.y, 1, height, grid)
		c.text(x(power), c.y+height+bar+2, "middle", faint, "normal", quantity{math.Pow(10, power), unit}.String())
	}
	for _, r := range rows {
		middle := c.y + row/2
		for i, side := range []struct {
			cost  quantity
			color string
		}{{r.baseline.cost(), ourColor}, {r.other.cost(), theirColor}} {
			top, end := middle-bar+float64(i*(bar+1)), x(math.Log10(side.cost.value))
			c.rect(left, top, end-left, bar, side.color)
			c.text(end+5, top+bar-2, "start", ink, "normal", side.cost.String())
		}
		c.text(left-10, middle+4, "end", ink, "normal", path.Base(r.other.group()))
		c.text(width-margin, middle+4, "end", ourColor, "bold", digits(r.ratio())+"×")
		c.y += row
	}
	c.y += bar
}

func (c *canvas) rect(x, y, width, height float64, color string) {
	fmt.Fprintf(&c.body, `<rect x="%.1f" y="%g" width="%.1f" height="%g" fill="%s"/>`+"\n", x, y, width, height, color)
}

func (c *canvas) text(x, y float64, anchor, color, weight, text string) {
	fmt.Fprintf(&c.body, `<text x="%.1f" y="%g" text-anchor="%s" fill="%s" font-weight="%s">%s</text>`+"\n", x, y, anchor, color, weight, html.EscapeString(text))
}
