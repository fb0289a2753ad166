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

// geo is the item "geo", which GeoParquet defines.
type geo struct {
	Primary string              `json:"primary_column"`
	Columns map[string]geometry `json:"columns"`
	Rest    members             `json:",embed"`
}

// geometry describes one column of geometries.
type geometry struct {
	Types    []string                       `json:"geometry_types,omitzero"` // empty if they are not known
	Box      []float64                      `json:"bbox,omitzero"`
	Covering map[string]map[string][]string `json:"covering,omitzero"` // the paths of columns that bound each row
	Rest     members                        `json:",embed"`
}

// definingMembers are the JSON members that say what a geometry's bytes stand for.
// Files that differ in one cannot share a column.
// The fallback is the value that applies when the member is left out.
var definingMembers = []struct{ name, fallback string }{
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
		if !p.hasCoveringColumns(described) {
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

// uniteGeometry unites the inputs' descriptions of a column. It returns nil unless the column is a copy that they all describe.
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
		for _, member := range definingMembers {
			unitedValue := united.comparableMember(member.name, member.fallback)
			otherValue := other.comparableMember(member.name, member.fallback)
			if !sameJSON(unitedValue, otherValue) {
				return nil, fault.Data(fmt.Sprintf(
					"the geometries in column %s differ in their %s between %s and %s; make it the same, or run the files apart",
					fault.Quote(name), member.name, c.files[0].Name, in.Name))
			}
		}
		united.include(other)
	}
	return &united, nil
}

// comparableMember returns a member's value in a form that can be compared between files.
// For a coordinate reference system (CRS) with an identifier it returns just that,
// as versions of PROJ spell the rest differently.
func (g *geometry) comparableMember(name, fallback string) jsontext.Value {
	value := g.Rest[name]
	if value == nil {
		value = jsontext.Value(fallback)
	}
	var crs members
	if json.Unmarshal(value, &crs) != nil || crs["id"] == nil {
		return value
	}
	// EPSG:4326 and OGC:CRS84 differ only in the order of their axes, and GeoParquet always puts the longitude first.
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

// uniteBoxes returns the bounding box of two boxes. Each lists its least corner and then its greatest.
// The result is nil if a box is missing or crosses the antimeridian, or if the boxes differ in their number of axes.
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

// hasCoveringColumns reports whether the output copies all columns that a geometry's covering refers to.
func (p *Plan) hasCoveringColumns(g *geometry) bool {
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

// spellGeo returns the geo item for one file, or "" if there is none. The bounding box and the list of types describe all
// input rows. So a file with other rows gets no box, and gets the list only if that has a single type.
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
