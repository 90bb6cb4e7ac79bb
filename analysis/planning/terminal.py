from analysis.planning.progress import progress_bar as progress_bar
