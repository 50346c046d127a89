-- Unless its writer said otherwise, a claim was observed when its revision was first published. That publication may
-- have been recorded after the claim was.
create or replace function ledger_data.first_observed(c ledger_data.claims)
returns table (observed_at timestamptz, is_stated boolean)
language sql stable as $$
    select coalesce(p.published_at, c.observed_at), coalesce(p.is_stated, c.observed_is_stated)
    from ledger_data.is_observed_by_default(c) d
    left join lateral (
        select published_at, is_stated from ledger_data.publications
        where d.is_default and tenant_id = c.tenant_id and revision_no = c.revision_no
        order by published_at, record_no
        limit 1
    ) p on true
$$;
