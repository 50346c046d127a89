-- A claim's first run, as a publication starts it. It keeps an `observed_at` that its writer gave. `is_oldest` marks a
-- row that its table has had from its earliest publication on.
create or replace function ledger_data.first_run(
    p_tenant text, p_claim_no bigint, p_published_at timestamptz, p_is_stated boolean, p_reaches_back boolean, p_is_oldest boolean
) returns table (run jsonb)
language sql stable as $$
    select case when o.is_default then ledger_data.new_run(p_published_at, p_is_stated, p_reaches_back)
        else ledger_data.new_run(c.observed_at, c.observed_is_stated, p_reaches_back)
    end || jsonb_build_object('first_at', p_published_at, 'is_oldest', p_is_oldest)
    from ledger_data.claims c
    cross join ledger_data.is_observed_by_default(p_tenant, c.revision_no, c.observed_at, c.observed_is_given) o
    where c.tenant_id = p_tenant and c.record_no = p_claim_no
    offset 0
$$;
