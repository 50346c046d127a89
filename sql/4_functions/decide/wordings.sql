-- The places whose sentences count as making a claim: its own, and the one that held its quote each time that a
-- reviewer accepted it.
create or replace function ledger_data.wordings(c ledger_data.claims)
returns table (revision_no bigint, span_start integer, span_end integer)
language sql stable as $$
    select c.revision_no, c.span_start, c.span_end
    union all
    select shown.revision_no, place - 1, place - 1 + c.span_end - c.span_start
    from ledger_data.reviews v,
        lateral (
            select p.revision_no from ledger_data.publications p
            where p.tenant_id = c.tenant_id and p.document_id = c.document_id and p.entry_no <= v.entry_no
            order by p.published_at desc, p.record_no desc
            limit 1
        ) shown,
        lateral (
            select strpos(convert_from(body, 'UTF8'), ledger_data.quote(c.tenant_id, c.revision_no, c.span_start, c.span_end))
            from ledger_data.revisions
            where tenant_id = c.tenant_id and record_no = shown.revision_no and ledger_data.holds_quote(shown.revision_no, c)
            offset 0
        ) found (place)
    where v.tenant_id = c.tenant_id and v.claim_no = c.record_no and v.verdict = 'accepted' and shown.revision_no <> c.revision_no
$$;
