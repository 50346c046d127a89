-- One row: did a claim take its observed_at from a publication? Claims from release 0.1.0 do not say, so for them it
-- is enough that a publication has that time.
create or replace function ledger_data.is_observed_by_default(c ledger_data.claims) returns table (is_default boolean)
language sql stable as $$
    select coalesce(not c.observed_is_given, exists (
        select from ledger_data.publications
        where tenant_id = c.tenant_id and revision_no = c.revision_no and published_at = c.observed_at
    ))
$$;
