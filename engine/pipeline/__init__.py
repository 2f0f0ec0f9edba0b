"""The buffer drained by scheduled workflows: what joins the buffer and workflow labs."""
