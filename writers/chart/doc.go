// Package chart draws lines that are already reduced: on a terminal, as PNG, or as SVG.
//
// The caller fills in a Chart. Each way of drawing then takes the same steps. It finds the scale of each panel's
// values, and round ticks for both axes. It cuts each line into strokes at the points that are not finite, with
// coordinates from 0 to 1. Chart.Text sets braille dots along the strokes. Chart.PNG and Chart.SVG lay out
// the page with gonum/plot, and differ only in how they draw a stroke.
package chart
