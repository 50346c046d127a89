-- The places whose sentences count as making a claim: its own, and each changed one that a reviewer accepted.
create or replace function ledger_data.wordings(c ledger_data.claims)
returns table (revision_no bigint, span_start integer, span_end integer)
language sql stable as $$
    select c.revision_no, c.span_start, c.span_end
    union all
    select revision_no, place, place + c.span_end - c.span_start
    from (
        select revision_no, ledger_data.find_quote(revision_no, c) as place
        from ledger_data.reviewed_revisions(c, 'accepted') offset 0
    ) approved
    where place is not null
$$;
