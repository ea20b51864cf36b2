package ingest

// ignoreAuxiliaryFiles clears the status of files that lie beside a commit's results without being
// results themselves, such as a server's log or an empty stderr.txt, so that they do not make the
// commit's run count as failed.
//
// A file keeps its status if a file with the same label has results at any commit, since those
// results are then missing here. A file that shows a failure is ignored only if it occurs more than
// once beside results, as a server's log does.
func ignoreAuxiliaryFiles(records []record) {
	commitHasResults, benchmarkHasResults := map[string]bool{}, map[string]bool{}
	for _, r := range records {
		if r.content == hasResults {
			commitHasResults[r.Commit], benchmarkHasResults[r.benchmark] = true, true
		}
	}
	besideResults := map[string]int{} // by benchmark
	for _, r := range records {
		if r.content != noFile && commitHasResults[r.Commit] {
			besideResults[r.benchmark]++
		}
	}
	for i := range records {
		r := &records[i]
		if r.MultiCommit || !commitHasResults[r.Commit] || benchmarkHasResults[r.benchmark] {
			continue
		}
		if r.content != showsFailure || besideResults[r.benchmark] > 1 {
			r.Status = ""
		}
	}
}
