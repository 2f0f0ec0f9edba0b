"""What a job log shows of its site. `draft.Draft` puts the parts together.

Nothing here simulates: `studies/fit/` chooses among the sites that a draft offers.
"""
