package snapshot

import (
	"regexp"
	"slices"
	"strings"
)

var (
	containerStatus = regexp.MustCompile(`^(?:Up (?:\d|About|Less)|(?:Exited|Restarting) \(-?\d+\)|Created$|Dead$|Removal In Progress)`)
	containerFault  = regexp.MustCompile(`^(?:Exited \(-?\d+\)|Restarting|Created|Dead|Removal)|unhealthy|Paused`)
	containerID     = regexp.MustCompile(`^[0-9a-f]{12}(?:[0-9a-f]{52})?$`)
	containerCells  = regexp.MustCompile(`\s*[|\t]\s*|\s{2,}`)
)

// containerLine reports whether text is a line of docker ps, and records its container unless that
// exited normally. It reads the default table, and custom formats with a name, an image and a
// status.
func (p *parser) containerLine(text string) bool {
	if strings.HasPrefix(text, "CONTAINER ID") || strings.HasPrefix(text, "NAMES ") {
		return true
	}
	cells := containerCells.Split(text, -1)
	status := slices.IndexFunc(cells, containerStatus.MatchString)
	if status < 0 || len(cells) < 3 {
		return false
	}
	c := container{fault: strings.ToLower(containerFault.FindString(cells[status]))}
	others := slices.Delete(cells, status, status+1)
	name := others[0]
	c.image = others[1]
	switch {
	case containerID.MatchString(name) && len(others) > 2:
		name = others[len(others)-1]
		if len(others) == 3 && isImage(name) {
			name, c.image = c.image, name
		}
	case isImage(name) && !isImage(c.image):
		name, c.image = c.image, name
	}
	if c.fault != "exited (0)" { // a container that finished normally is no longer part of the machine
		p.containers[nodeItem{p.node, name}] = c
	}
	return true
}

// isImage reports whether a cell has a tag or a registry, which a container's name cannot have.
func isImage(cell string) bool { return strings.ContainsAny(cell, ":/") }
