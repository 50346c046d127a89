-- The sentences that count as making a claim: its own, and each changed one that a reviewer accepted. Each is cut in two
-- ways. Lines alone would miss a paragraph that was wrapped anew, and paragraphs alone a list with one new line.
create or replace function ledger_data.wordings(c ledger_data.claims) returns table (by_line boolean, sentence text)
language sql stable as $$
    select way, ledger_data.sentence_around(c.tenant_id, revision_no, span_start, span_end, ledger_data.sentence_reach(), way)
    from (
        select c.revision_no, c.span_start, c.span_end
        union all
        select revision_no, place, place + c.span_end - c.span_start
        from (
            select revision_no, ledger_data.find_quote(revision_no, c) as place
            from ledger_data.reviewed_revisions(c, 'accepted') offset 0
        ) approved
        where place is not null
    ) places, unnest(array[true, false]) way
$$;
