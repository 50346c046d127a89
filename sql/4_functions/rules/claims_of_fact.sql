-- The claims with this very subject, spelling and value or, with a null key, any value.
create or replace function ledger_data.claims_of_fact(p_tenant text, p_subject_id text, p_spelling text, p_key uuid)
returns table (record_no bigint)
language sql stable as $$
    select record_no from ledger_data.claims
    where tenant_id = p_tenant and subject_id = p_subject_id and predicate = p_spelling
        and value_key between coalesce(p_key, '00000000-0000-0000-0000-000000000000')
            and coalesce(p_key, 'ffffffff-ffff-ffff-ffff-ffffffffffff')
    offset 0
$$;
