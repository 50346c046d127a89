-- The claims within a reading's scopes that have one of these subjects and spellings. A null stands for any.
create or replace function ledger_data.claims_among(r ledger_data.reading, p_subjects text[], p_spellings text[])
returns setof ledger_data.claims
language sql stable as $$
    select * from (
        select c.* from ledger_data.claims c where p_subjects is null and c.tenant_id = r.tenant_id
        union all
        select c.* from ledger_data.claims c
        where p_subjects is not null and c.tenant_id = r.tenant_id and c.subject_id = any(p_subjects)
    ) c
    where c.scopes <@ r.scopes and (p_spellings is null or c.predicate = any(p_spellings))
$$;
