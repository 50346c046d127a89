-- Unless its writer said otherwise, a claim was observed when its revision was first published. That publication may
-- have been recorded after the claim was.
create or replace function ledger_data.first_observed(
    p_tenant text, p_revision_no bigint, p_observed_at timestamptz, p_is_stated boolean, p_is_given boolean
) returns table (observed_at timestamptz, is_stated boolean)
language sql stable as $$
    select coalesce(p.published_at, p_observed_at), coalesce(p.is_stated, p_is_stated)
    from ledger_data.is_observed_by_default(p_tenant, p_revision_no, p_observed_at, p_is_given) d
    left join lateral (
        select published_at, is_stated from ledger_data.publications
        where d.is_default and tenant_id = p_tenant and revision_no = p_revision_no
        order by published_at, record_no
        limit 1
    ) p on true
$$;
