-- Those that a load must append before their text gets its date (see dates_before).
create or replace function ledger_data.folder_first_claims(r ledger_data.reading) returns setof ledger_data.folder_claim
language sql stable as $$
    select f.* from ledger_data.standing_claims(r) c, ledger_data.as_folder_claim(r, row(c.*)::ledger_data.claims) f
    where not c.observed_is_stated
        and exists (select from ledger_data.dates_before(r, c.revision_no, c.observed_at) offset 0)
    order by c.record_no
$$;
