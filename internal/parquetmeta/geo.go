package parquetmeta

import (
	"fmt"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"tsthin/internal/fault"
)

const geoKey = "geo"

// geo is the item of GeoParquet.
type geo struct {
	Primary string              `json:"primary_column"`
	Columns map[string]geometry `json:"columns"`
	Rest    members             `json:",embed"`
}

type geometry struct {
	Types    []string                       `json:"geometry_types,omitzero"` // empty if they are not known
	Box      []float64                      `json:"bbox,omitzero"`
	Covering map[string]map[string][]string `json:"covering,omitzero"` // the paths of columns that bound each row
	Rest     members                        `json:",embed"`
}

// meaningMembers say what a geometry's bytes stand for, so files that differ in one cannot share a column.
// Each has the value that applies when it is left out.
var meaningMembers = []struct{ name, fallback string }{
	{name: "encoding", fallback: "null"},
	{name: "crs", fallback: `{"id":{"authority":"OGC","code":"CRS84"}}`},
	{name: "edges", fallback: `"planar"`},
	{name: "epoch", fallback: "null"},
}

// uniteGeo describes the geometry columns that are copied, and that every input which has them describes.
// It returns nil if there is none.
func (p *Plan) uniteGeo() (*geo, error) {
	items := map[*Input]geo{}
	var united *geo
	for _, in := range p.inputs.files {
		var item geo
		if unmarshalPython(in.item(geoKey), &item) != nil {
			continue
		}
		items[in] = item
		if united == nil {
			united = &geo{Primary: item.Primary, Columns: map[string]geometry{}, Rest: item.Rest}
		}
	}
	if united == nil {
		return nil, nil
	}
	for _, column := range p.columns {
		name := column.Node.Element.Name
		described, err := column.uniteGeometry(items)
		if err != nil {
			return nil, err
		}
		if described == nil {
			continue
		}
		if !p.hasCovering(described) {
			described.Covering = nil
		}
		united.Columns[name] = *described
	}
	if len(united.Columns) == 0 {
		return nil, nil
	}
	if _, kept := united.Columns[united.Primary]; !kept {
		united.Primary = slices.Min(slices.Collect(maps.Keys(united.Columns)))
	}
	return united, nil
}

func (c *plannedColumn) uniteGeometry(items map[*Input]geo) (*geometry, error) {
	name := c.Node.Element.Name
	isDescribed := func(in *Input) bool {
		_, found := items[in].Columns[name]
		return found
	}
	if !c.isCopy || !all(c.files, isDescribed) {
		return nil, nil
	}
	united := items[c.files[0]].Columns[name]
	for _, in := range c.files[1:] {
		other := items[in].Columns[name]
		for _, member := range meaningMembers {
			if !sameJSON(united.meaning(member.name, member.fallback), other.meaning(member.name, member.fallback)) {
				return nil, fault.Data(fmt.Sprintf(
					"the geometries in column %s differ in their %s between %s and %s; make it the same, or run the files apart",
					fault.Quote(name), member.name, c.files[0].Name, in.Name))
			}
		}
		united.include(other)
	}
	return &united, nil
}

// meaning returns a member's value.
// For a CRS that is its identifier, if it has one, as versions of PROJ spell the rest differently.
func (g *geometry) meaning(name, fallback string) jsontext.Value {
	value := g.Rest[name]
	if value == nil {
		value = jsontext.Value(fallback)
	}
	var crs members
	if json.Unmarshal(value, &crs) != nil || crs["id"] == nil {
		return value
	}
	// GeoParquet puts the longitude first in both, so they are the same.
	if sameJSON(crs["id"], jsontext.Value(`{"authority":"EPSG","code":4326}`)) {
		return jsontext.Value(`{"authority":"OGC","code":"CRS84"}`)
	}
	return crs["id"]
}

// include widens the description to the geometries of another file.
func (g *geometry) include(other geometry) {
	if len(g.Types) == 0 || len(other.Types) == 0 {
		g.Types = []string{}
	} else {
		g.Types = slices.Compact(slices.Sorted(slices.Values(slices.Concat(g.Types, other.Types))))
	}
	g.Box = uniteBoxes(g.Box, other.Box)
	sameCorners := func(a, b map[string][]string) bool { return maps.EqualFunc(a, b, slices.Equal) }
	if !maps.EqualFunc(g.Covering, other.Covering, sameCorners) {
		g.Covering = nil
	}
	maps.DeleteFunc(g.Rest, func(name string, value jsontext.Value) bool {
		return name != "crs" && !sameJSON(value, other.Rest[name])
	})
}

// uniteBoxes takes the least corner and then the greatest. It gives up on a box that crosses the antimeridian.
func uniteBoxes(a, b []float64) []float64 {
	axes := len(a) / 2
	if len(a) != len(b) || axes == 0 || a[0] > a[axes] || b[0] > b[axes] {
		return nil
	}
	box := make([]float64, 2*axes)
	for i := range axes {
		box[i] = min(a[i], b[i])
		box[axes+i] = max(a[axes+i], b[axes+i])
	}
	return box
}

func (p *Plan) hasCovering(g *geometry) bool {
	for _, corners := range g.Covering {
		for _, path := range corners {
			holdsPath := func(c plannedColumn) bool { return c.isCopy && c.Node.Element.Name == path[0] }
			if len(path) == 0 || !slices.ContainsFunc(p.columns, holdsPath) {
				return false
			}
		}
	}
	return true
}

// spellGeo completes the item for one file. The box and the list of types are those of all rows, and need not be those of some.
func (p *Plan) spellGeo(written Written) string {
	if p.geo == nil {
		return ""
	}
	g := *p.geo
	if !p.copiesRows || !written.AllRows {
		g.Columns = maps.Clone(g.Columns)
		for name, column := range g.Columns {
			column.Box = nil
			if len(column.Types) > 1 {
				column.Types = []string{}
			}
			g.Columns[name] = column
		}
	}
	return respell(&g, p.inputs.files[0].item(geoKey))
}
