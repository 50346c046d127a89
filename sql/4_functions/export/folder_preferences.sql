-- The preferences that were not undone, in the order that they were made, since the latest wins.
create or replace function ledger_data.folder_preferences(r ledger_data.reading) returns table (claim_id text, reason text)
language sql stable as $$
    select p.claim_id, p.reason
    from ledger_data.preferences p, ledger_data.preference(r, p.claim_no) latest,
        lateral (select from ledger_data.standing_claims(r) where record_no = p.claim_no offset 0) c
    where p.tenant_id = r.tenant_id and p.record_no = latest.record_no
    order by latest.place
$$;
