package fakegithub

import (
	"slices"
	"strings"
)

// AddLabel puts a label on an issue or a pull request, unless it has it. Names ignore case.
func (s *Server) AddLabel(thread int, name string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !slices.ContainsFunc(s.labels[thread], func(other string) bool { return strings.EqualFold(other, name) }) {
		s.labels[thread] = append(s.labels[thread], name)
	}
}

// Labels returns the labels of an issue or a pull request, in the order in which they were added.
func (s *Server) Labels(thread int) []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.labels[thread])
}

func (s *Server) addLabels(call *apiCall, thread int) apiReply {
	var sent struct{ Labels []string }
	call.Decode(&sent)
	for _, name := range sent.Labels {
		s.AddLabel(thread, name)
	}
	all := []Object{}
	for _, name := range s.Labels(thread) {
		all = append(all, s.resource("", Object{"id": idOf(name), "name": name, "color": "ededed", "default": false, "description": nil, "archived_at": nil, "archived_by": nil}))
	}
	return success(all)
}
