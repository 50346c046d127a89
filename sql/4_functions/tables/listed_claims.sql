-- Those of these claims that any of these publications lists, as a map from their ids.
create or replace function ledger_data.listed_claims(p_claims ledger_data.claims[], p_publication_nos bigint[])
returns jsonb
language plpgsql stable as $$
declare
    v_tenant text := (p_claims[1]).tenant_id;
    v_asked jsonb := (select jsonb_object_agg(claim_id, true) from unnest(p_claims));
begin
    return coalesce((
        select jsonb_object_agg(id, true) from (
            select unnest(claim_ids) as id from ledger_data.publications
            where tenant_id = v_tenant and record_no = any(p_publication_nos)
        ) listed
        where v_asked ? id
    ), '{}');
end
$$;
