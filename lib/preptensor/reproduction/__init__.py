"""From public data to one page that sets the papers' figures beside ours."""
