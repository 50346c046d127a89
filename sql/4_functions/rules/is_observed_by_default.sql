-- One row: did a claim take its observed_at from a publication? Claims from release 0.1.0 do not say, so for them it
-- is enough that a publication has that time.
create or replace function ledger_data.is_observed_by_default(
    p_tenant text, p_revision_no bigint, p_observed_at timestamptz, p_is_given boolean
) returns table (is_default boolean)
language sql stable as $$
    select coalesce(not p_is_given, exists (
        select from ledger_data.publications
        where tenant_id = p_tenant and revision_no = p_revision_no and published_at = p_observed_at
    ))
$$;
